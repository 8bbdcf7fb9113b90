/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clover's transfers, adapted to a queue that may hold them back. */

#include <tuple>

#include "core/memory.hpp"

#include "host_map.hpp"

namespace clover::devenq {

namespace {

/* Clover's transfers keep plain pointers to their buffers. If one is held back, a
 * command after it keeps the buffers from being released meanwhile.
 */
template <typename... Args>
void
keep_buffers(cl_command_queue d_q, Args... args)
{
   command_queue &q = obj(d_q);
   if (!q.ext || !host_queue_of(q)->holds_commands_back())
      return;

   std::vector<intrusive_ref<memory_obj>> buffers;
   auto keep = [&](auto arg) {
      if constexpr (std::is_same_v<decltype(arg), cl_mem>)
         buffers.emplace_back(obj(arg));
   };
   (keep(args), ...);

   create<hard_event>(q, CL_COMMAND_MARKER, ref_vector<event>{}, [buffers](event &) {});
}

template <auto stock, typename... Args>
cl_int
transfer(cl_command_queue d_q, Args... args)
{
   return guard([&] {
      const cl_int status = stock(d_q, args...);
      if (status == CL_SUCCESS)
         keep_buffers(d_q, args...);
      return status;
   });
}

/* Clover returns from a blocking read or map once it has the data, with the
 * events before it still unflushed. Applications expect those to be complete.
 */
template <typename F>
void
enqueue_and_wait(cl_command_queue d_q, cl_bool blocking, cl_event *rd_ev, F enqueue)
{
   cl_event d_ev;
   const cl_int status = enqueue(&d_ev);
   require(status == CL_SUCCESS, status);

   intrusive_ref<event> ev = obj(d_ev);
   ev().release();
   if (blocking && obj(d_q).ext)
      ev().wait();
   ret_object(rd_ev, ev);
}

template <auto stock, typename... Args>
cl_int
read(cl_command_queue d_q, cl_mem d_mem, cl_bool blocking, Args... args)
{
   return guard([&] {
      const std::tuple given(d_q, d_mem, blocking, args...);

      enqueue_and_wait(d_q, blocking, std::get<cl_event *>(given), [&](cl_event *own) {
         auto all = given;
         std::get<cl_event *>(all) = own;
         return std::apply(stock, all);
      });
      keep_buffers(d_q, d_mem);
      return CL_SUCCESS;
   });
}

cl_int
migrate(cl_command_queue d_q, cl_uint num_mems, const cl_mem *d_mems, cl_mem_migration_flags flags,
        cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return guard([&] {
      const cl_int status =
         clEnqueueMigrateMemObjects(d_q, num_mems, d_mems, flags, num_deps, d_deps, rd_ev);
      for (cl_uint i = 0; status == CL_SUCCESS && i < num_mems; i++)
         keep_buffers(d_q, d_mems[i]);
      return status;
   });
}

/* Clover maps first and waits afterwards, so wait here, or count as held back. */
void *
enqueue_map(cl_command_queue d_q, cl_mem d_mem, cl_bool blocking, cl_map_flags flags, size_t offset,
            size_t size, cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev,
            cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      if (command_queue &q = obj(d_q); maps_at_host_pointer(q, obj(d_mem))) {
         return map_at_host_pointer(q, obj(d_mem), blocking, flags, offset, size,
                                    objs<wait_list_tag>(d_deps, num_deps), rd_ev);
      }

      if (obj(d_q).ext) {
         enqueue_and_wait(d_q, blocking, nullptr, [&](cl_event *own) {
            return clEnqueueMarkerWithWaitList(d_q, num_deps, d_deps, own);
         });
      }

      void *map;
      enqueue_and_wait(d_q, blocking, rd_ev, [&](cl_event *own) {
         cl_int status;
         map = clEnqueueMapBuffer(d_q, d_mem, blocking, flags, offset, size, num_deps, d_deps, own,
                                  &status);
         return status;
      });
      return map;
   });
}

cl_int
enqueue_unmap(cl_command_queue d_q, cl_mem d_mem, void *map, cl_uint num_deps,
              const cl_event *d_deps, cl_event *rd_ev)
{
   return guard([&] {
      command_queue &q = obj(d_q);
      if (!maps_at_host_pointer(q, obj(d_mem)))
         return transfer<clEnqueueUnmapMemObject>(d_q, d_mem, map, num_deps, d_deps, rd_ev);

      unmap_at_host_pointer(q, obj(d_mem), map, objs<wait_list_tag>(d_deps, num_deps), rd_ev);
      return CL_SUCCESS;
   });
}

} // namespace

void
add_transfer_api(cl_icd_dispatch &table)
{
   table.clEnqueueCopyBuffer = transfer<clEnqueueCopyBuffer>;
   table.clEnqueueCopyBufferRect = transfer<clEnqueueCopyBufferRect>;
   table.clEnqueueFillBuffer = transfer<clEnqueueFillBuffer>;
   table.clEnqueueMapBuffer = enqueue_map;
   table.clEnqueueMigrateMemObjects = migrate;
   table.clEnqueueReadBuffer = read<clEnqueueReadBuffer>;
   table.clEnqueueReadBufferRect = read<clEnqueueReadBufferRect>;
   table.clEnqueueUnmapMemObject = enqueue_unmap;
   table.clEnqueueWriteBuffer = transfer<clEnqueueWriteBuffer>;
   table.clEnqueueWriteBufferRect = transfer<clEnqueueWriteBufferRect>;
}

} // namespace clover::devenq
