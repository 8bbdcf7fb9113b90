/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The entry points that launch kernels, and their checks. */

#include "launch.hpp"

namespace clover::devenq {

namespace {

std::array<size_t, 3>
pad(const size_t *values, unsigned dims, size_t otherwise)
{
   std::array<size_t, 3> padded = {otherwise, otherwise, otherwise};

   std::copy_n(values, values ? dims : 0, padded.begin());
   return padded;
}

void
check_local_size(const device &dev, const kernel_facts &facts, const nd_range &range)
{
   const std::vector<size_t> &required = facts.symbol.reqd_work_group_size;
   const std::vector<size_t> max_size = dev.max_block_size();
   const bool non_uniform = facts.lowered && facts.lowered->non_uniform;

   for (unsigned i = 0; i < 3; i++) {
      require(range.local_size[i] <= max_size[i], CL_INVALID_WORK_ITEM_SIZE);
      require(range.local_size[i] && (!required[i] || required[i] == range.local_size[i]) &&
                 (non_uniform || range.global_size[i] % range.local_size[i] == 0),
              CL_INVALID_WORK_GROUP_SIZE);
   }
   require(fold(multiplies(), size_t(1), range.local_size) <= dev.max_threads_per_block(),
           CL_INVALID_WORK_GROUP_SIZE);
}

/* Returns false for a range with nothing in it. */
bool
complete_range(command_queue &q, kernel &kern, nd_range &range, const size_t *local_size)
{
   const kernel_facts &facts = executable_of(kern.program(), q.device())->kernels.at(kern.name());

   /* A kernel gets both as 32-bit values. */
   for (unsigned i = 0; i < 3; i++) {
      require(range.global_size[i] <= UINT32_MAX, CL_INVALID_GLOBAL_WORK_SIZE);
      require(range.offset[i] <= UINT32_MAX, CL_INVALID_GLOBAL_OFFSET);
   }
   if (any_of(is_zero(), range.global_size))
      return false;

   if (local_size) {
      range.local_size = pad(local_size, range.dims, 1);
   } else if (facts.symbol.reqd_work_group_size[0]) {
      range.local_size = pad(facts.symbol.reqd_work_group_size.data(), 3, 1);
   } else {
      const std::vector<size_t> global(range.global_size.data(),
                                       &range.global_size[0] + range.dims);
      range.local_size = pad(kern.optimal_block_size(q, global).data(), range.dims, 1);
   }

   check_local_size(q.device(), facts, range);
   return true;
}

cl_int
enqueue(cl_command_type type, command_queue &q, kernel &kern, cl_uint dims, const size_t *offset,
        const size_t *global_size, const size_t *local_size, const ref_vector<event> &deps,
        cl_event *rd_ev)
{
   require(dims >= 1 && dims <= 3, CL_INVALID_WORK_DIMENSION);
   check_contexts(q, kern.program().context, deps);
   require(all_of([](const kernel::argument &arg) { return arg.set(); }, kern.args()),
           CL_INVALID_KERNEL_ARGS);

   nd_range range = {dims, pad(offset, dims, 0), pad(global_size, dims, global_size ? 1 : 0), {}};
   event::action action = [](event &) {};

   if (complete_range(q, kern, range, local_size)) {
      action = [work = std::make_shared<launch>(q, kern, range)](event &ev) {
         work->record(static_cast<hard_event &>(ev));
      };
   }

   ret_object(rd_ev, create<hard_event>(q, type, deps, std::move(action)));
   return CL_SUCCESS;
}

cl_int
enqueue_range(cl_command_queue d_q, cl_kernel d_kern, cl_uint dims, const size_t *offset,
              const size_t *global_size, const size_t *local_size, cl_uint num_deps,
              const cl_event *d_deps, cl_event *rd_ev)
{
   return guard([&] {
      if (!obj(d_q).ext) {
         return clEnqueueNDRangeKernel(d_q, d_kern, dims, offset, global_size, local_size, num_deps,
                                       d_deps, rd_ev);
      }

      kernel &kern = obj(d_kern);
      return enqueue(CL_COMMAND_NDRANGE_KERNEL, obj(d_q), kern, dims, offset, global_size,
                     local_size, objs<wait_list_tag>(d_deps, num_deps), rd_ev);
   });
}

cl_int
enqueue_task(cl_command_queue d_q, cl_kernel d_kern, cl_uint num_deps, const cl_event *d_deps,
             cl_event *rd_ev)
{
   return guard([&] {
      if (!obj(d_q).ext)
         return clEnqueueTask(d_q, d_kern, num_deps, d_deps, rd_ev);

      const size_t one = 1;
      kernel &kern = obj(d_kern);
      return enqueue(CL_COMMAND_TASK, obj(d_q), kern, 1, nullptr, &one, &one,
                     objs<wait_list_tag>(d_deps, num_deps), rd_ev);
   });
}

} // namespace

void
add_launch_api(cl_icd_dispatch &table)
{
   table.clEnqueueNDRangeKernel = enqueue_range;
   table.clEnqueueTask = enqueue_task;
}

} // namespace clover::devenq
