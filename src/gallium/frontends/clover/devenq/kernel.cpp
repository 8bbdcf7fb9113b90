/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Kernel objects: their arguments and their queries. */

#include "kernel.hpp"

#include "pipe.hpp"

namespace clover::devenq {

compute_state::compute_state(std::shared_ptr<host_queue> owner, const binary &bin,
                             const executable &exe)
    : queue(std::move(owner))
{
   const std::vector<char> &text = text_of(bin);
   const size_t header_B = sizeof(pipe_binary_program_header);
   std::vector<uint32_t> offsets;

   for (unsigned i = 0; exe.lowered && i < exe.lowered->num_blocks; i++)
      offsets.push_back(exe.lowered->blocks[i].code_offset);

   program = queue->screen->device_enqueue->create_program(
      queue->screen, &text[header_B], text.size() - header_B, offsets.data(), offsets.size());
   require(program, CL_OUT_OF_RESOURCES);
}

compute_state::~compute_state()
{
   queue->screen->device_enqueue->destroy_program(program);
}

std::vector<size_t>
lay_out_locals(const kernel_facts &facts, const std::vector<argument> &args)
{
   std::vector<size_t> offsets(args.size());
   size_t end = facts.local_B;

   for (size_t i = 0; i < args.size(); i++) {
      if (facts.symbol.args[i].type != binary::argument::local || !args[i].is_set)
         continue;

      /* Clover guesses the type from its name, so allow for the largest that fits. */
      const size_t size_B = MIN2(args[i].size_B, UINT32_MAX);
      offsets[i] = align64(end, MIN2(size_t(1) << util_logbase2(size_B), sizeof(cl_long16)));
      end = offsets[i] + size_B;
   }

   offsets.push_back(end);
   return offsets;
}

namespace {

/* Null unless the kernel was built for that device and the device is ours. */
const kernel_facts *
facts_of(const kernel &kern, const device &dev)
{
   if (!handles(dev) || !is_built(kern.program(), dev))
      return nullptr;

   const auto &kernels = executable_of(kern.program(), dev)->kernels;
   return kernels.count(kern.name()) ? &kernels.at(kern.name()) : nullptr;
}

const device &
device_of(const kernel &kern, cl_device_id d_dev)
{
   auto devs = kern.program().devices();

   require(d_dev ? count(obj(d_dev), devs) : devs.size() == 1, CL_INVALID_DEVICE);
   return d_dev ? obj(d_dev) : devs.front();
}

void
check_argument(kernel &kern, devenq_arg arg, size_t size, const void *value)
{
   if (arg.kind == DEVENQ_ARG_PLAIN)
      return;

   require(size == sizeof(void *), CL_INVALID_ARG_SIZE);
   require(value, CL_INVALID_ARG_VALUE);

   if (arg.kind == DEVENQ_ARG_QUEUE) {
      bind_queue(kern.program().context, *static_cast<const cl_command_queue *>(value));
   } else {
      const auto *pipe = dynamic_cast<pipe_object *>(&obj(*static_cast<const cl_mem *>(value)));
      require(pipe && pipe->context() == kern.program().context(), CL_INVALID_MEM_OBJECT);

      /* Larger packets would not stay inside the pipe's memory. */
      require(arg.packet_B <= pipe->packet_B, CL_INVALID_ARG_VALUE);
   }
}

cl_int
set_arg(cl_kernel d_kern, cl_uint index, size_t size, const void *value)
{
   return guard([&] {
      kernel &kern = obj(d_kern);
      require(index < kern.args().size(), CL_INVALID_ARG_INDEX);

      for (const device &dev : kern.program().devices()) {
         if (const kernel_facts *facts = facts_of(kern, dev))
            check_argument(kern, describe_arg(*facts, index), size, value);
      }
      kern.args()[index].set(size, value);

      argument &arg = attached(kern.ext, kern)->args[index];
      const auto *bytes = static_cast<const uint8_t *>(value);
      arg.is_set = true;
      arg.size_B = size;
      arg.value.assign(bytes, bytes ? bytes + size : bytes);
      return CL_SUCCESS;
   });
}

cl_kernel
clone_kernel(cl_kernel d_kern, cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      kernel &source = obj(d_kern);
      const auto &symbol = find(name_equals(source.name()), source.program().symbols());
      auto copy = create<kernel>(source.program(), source.name(), symbol.args);

      const auto &args = attached(copy().ext, copy())->args = attached(source.ext, source)->args;
      for (size_t i = 0; i < args.size(); i++) {
         if (args[i].is_set)
            copy().args()[i].set(args[i].size_B,
                                 args[i].value.empty() ? nullptr : args[i].value.data());
      }
      return ret_object(copy);
   });
}

size_t
max_group_size(const kernel_facts &facts, const device &dev)
{
   const size_t required = fold(multiplies(), size_t(1), facts.symbol.reqd_work_group_size);
   return required ? MIN2(required, dev.max_threads_per_block()) : dev.max_threads_per_block();
}

cl_int
get_work_group_info(cl_kernel d_kern, cl_device_id d_dev, cl_kernel_work_group_info param,
                    size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};
      kernel &kern = obj(d_kern);
      const device &dev = device_of(kern, d_dev);
      const kernel_facts *facts = facts_of(kern, dev);

      if (facts && param == CL_KERNEL_LOCAL_MEM_SIZE)
         buf.as_scalar<cl_ulong>() = lay_out_locals(*facts, attached(kern.ext, kern)->args).back();
      else if (facts && param == CL_KERNEL_PRIVATE_MEM_SIZE)
         buf.as_scalar<cl_ulong>() = facts->private_B;
      else if (facts && param == CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE)
         buf.as_scalar<size_t>() = facts->wave_size;
      else if (facts && param == CL_KERNEL_WORK_GROUP_SIZE)
         buf.as_scalar<size_t>() = max_group_size(*facts, dev);
      else
         return clGetKernelWorkGroupInfo(d_kern, d_dev, param, size, r_buf, r_size);
      return CL_SUCCESS;
   });
}

size_t
input_volume(size_t input_B, const void *input)
{
   const size_t dims = input_B / sizeof(size_t);

   require(input && input_B % sizeof(size_t) == 0 && dims >= 1 && dims <= 3, CL_INVALID_VALUE);
   return fold(multiplies(), size_t(1), range(static_cast<const size_t *>(input), dims));
}

/* A group of `count` whole sub-groups in `dims` dimensions, or zeros if there is none. */
std::vector<size_t>
size_for_sub_groups(const kernel_facts &facts, size_t max_size, size_t count, size_t dims)
{
   std::vector<size_t> size = facts.symbol.reqd_work_group_size;
   if (!size[0])
      size = {count <= max_size / facts.wave_size ? count * facts.wave_size : 0, 1, 1};

   size.resize(dims);
   if (!count || fold(multiplies(), size_t(1), size) != count * facts.wave_size)
      size.assign(dims, 0);
   return size;
}

cl_int
get_sub_group_info(cl_kernel d_kern, cl_device_id d_dev, cl_kernel_sub_group_info param,
                   size_t input_B, const void *input, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};
      const device &dev = device_of(obj(d_kern), d_dev);
      const kernel_facts *facts = facts_of(obj(d_kern), dev);
      require(facts, CL_INVALID_OPERATION);
      const size_t wave = facts->wave_size, max_size = max_group_size(*facts, dev);

      switch (param) {
      case CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE:
         buf.as_scalar<size_t>() = std::min(input_volume(input_B, input), wave);
         return CL_SUCCESS;
      case CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE:
         buf.as_scalar<size_t>() = DIV_ROUND_UP(input_volume(input_B, input), wave);
         return CL_SUCCESS;
      case CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT:
         require(input && input_B == sizeof(size_t) && (!r_buf || size >= sizeof(size_t)),
                 CL_INVALID_VALUE);
         buf.as_vector<size_t>() =
            size_for_sub_groups(*facts, max_size, *static_cast<const size_t *>(input),
                                r_buf ? MIN2(size / sizeof(size_t), 3) : 3);
         return CL_SUCCESS;
      case CL_KERNEL_MAX_NUM_SUB_GROUPS:
         buf.as_scalar<size_t>() = DIV_ROUND_UP(max_size, wave);
         return CL_SUCCESS;
      case CL_KERNEL_COMPILE_NUM_SUB_GROUPS:
         buf.as_scalar<size_t>() = 0;
         return CL_SUCCESS;
      default:
         return CL_INVALID_VALUE;
      }
   });
}

} // namespace

void
add_kernel_api(cl_icd_dispatch &table)
{
   table.clCloneKernel = clone_kernel;
   table.clGetKernelSubGroupInfo = get_sub_group_info;
   table.clGetKernelSubGroupInfoKHR = get_sub_group_info;
   table.clGetKernelWorkGroupInfo = get_work_group_info;
   table.clSetKernelArg = set_arg;
}

} // namespace clover::devenq
