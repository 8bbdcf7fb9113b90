/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Shared virtual memory. Clover's own entry points need a device that shares all of the
 * process's memory.
 */

#include "memory.hpp"
#include "queue.hpp"

namespace clover::devenq {

namespace {

/* Where a pointer is: in an allocation, or else in the application's own memory. */
struct location {
   location(context &ctx, const void *pointer, size_t size_B)
       : allocation(devenq_svm_find(svm_of(ctx), pointer, &offset), devenq_buffer_release),
         pointer(const_cast<void *>(pointer))
   {
      require(pointer && (!allocation || size_B <= devenq_buffer_size(allocation.get()) - offset),
              CL_INVALID_VALUE);
   }

   devenq_buffer *buffer() const
   {
      require(bool(allocation), CL_INVALID_VALUE);
      return allocation.get();
   }

   devenq_place place() const
   {
      return {allocation.get(), pointer, offset, 0, 0};
   }

   size_t offset = 0;
   owned<devenq_buffer> allocation;
   void *pointer;
};

cl_int
enqueue_call(const request &req, std::function<void()> call)
{
   typedef std::function<void()> function;
   return enqueue(req, devenq_host_call([](void *data) { (*static_cast<function *>(data))(); },
                                        [](void *data) { delete static_cast<function *>(data); },
                                        new function(std::move(call))));
}

void *
allocate(cl_context d_ctx, cl_svm_mem_flags flags, size_t size_B, cl_uint alignment)
{
   return guard(nullptr, [&] {
      context &ctx = obj(d_ctx);
      const cl_svm_mem_flags access = flags & ~CL_MEM_SVM_FINE_GRAIN_BUFFER;

      require(!access || access == CL_MEM_READ_WRITE || access == CL_MEM_READ_ONLY ||
                 access == CL_MEM_WRITE_ONLY,
              CL_INVALID_VALUE);
      require(util_is_power_of_two_or_zero(alignment) && alignment <= DEVENQ_SVM_MAX_ALIGN,
              CL_INVALID_VALUE);
      for (const device &dev : ctx.devices())
         require(size_B && size_B <= dev.max_mem_alloc_size(), CL_INVALID_BUFFER_SIZE);
      return devenq_svm_alloc(svm_of(ctx), size_B, alignment, flags);
   });
}

void
free_now(cl_context d_ctx, void *pointer)
{
   guard([&] { return devenq_svm_free(svm_of(obj(d_ctx)), pointer), CL_SUCCESS; });
}

cl_int
enqueue_free(cl_command_queue d_q, cl_uint count, void **list,
             void(CL_CALLBACK *callback)(cl_command_queue, cl_uint, void **, void *), void *data,
             cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return command(
      d_q, CL_COMMAND_SVM_FREE, num_deps, d_deps, rd_ev, false, [&](const request &req) {
         require(bool(count) == bool(list), CL_INVALID_VALUE);

         /* The callback is given the queue, which the application may have released by then. */
         return enqueue_call(req, [=, q = intrusive_ref<command_queue>(req.q),
                                   pointers = std::vector(list, list + count)]() mutable {
            if (callback)
               return callback(d_q, count, pointers.data(), data);
            for (void *pointer : pointers)
               free_now(desc(q().context()), pointer);
         });
      });
}

cl_int
enqueue_copy(cl_command_queue d_q, cl_bool blocking, void *dst, const void *src, size_t size_B,
             cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return command(
      d_q, CL_COMMAND_SVM_MEMCPY, num_deps, d_deps, rd_ev, blocking, [&](const request &req) {
         const location to(req.q.context, dst, size_B), from(req.q.context, src, size_B);
         const auto [low, high] = std::minmax({uintptr_t(dst), uintptr_t(src)});
         require(high - low >= size_B, CL_MEM_COPY_OVERLAP);

         if (!size_B || (!to.allocation && !from.allocation))
            return enqueue_call(req, [=] { memcpy(dst, src, size_B); });

         const devenq_place places[] = {to.place(), from.place()};
         const size_t region[] = {size_B, 1, 1};
         return enqueue(req, devenq_copy(&places[0], &places[1], region));
      });
}

cl_int
enqueue_fill(cl_command_queue d_q, void *pointer, const void *pattern, size_t pattern_B,
             size_t size_B, cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return command(
      d_q, CL_COMMAND_SVM_MEMFILL, num_deps, d_deps, rd_ev, false, [&](const request &req) {
         const location at(req.q.context, pointer, size_B);
         require(pattern && pattern_B <= DEVENQ_MAX_PATTERN_B &&
                    util_is_power_of_two_nonzero(pattern_B) &&
                    (uintptr_t(pointer) | size_B) % pattern_B == 0,
                 CL_INVALID_VALUE);

         return size_B
                   ? enqueue(req, devenq_fill(at.buffer(), at.offset, size_B, pattern, pattern_B))
                   : marker(req);
      });
}

cl_int
enqueue_map(cl_command_queue d_q, cl_bool blocking, cl_map_flags flags, void *pointer,
            size_t size_B, cl_uint num_deps, const cl_event *d_deps, cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_SVM_MAP, num_deps, d_deps, rd_ev, blocking,
                  [&](const request &req) {
                     const location at(req.q.context, pointer, size_B);
                     require(size_B && (flags == CL_MAP_WRITE_INVALIDATE_REGION ||
                                        !(flags & ~(CL_MAP_READ | CL_MAP_WRITE))),
                             CL_INVALID_VALUE);

                     cl_int status;
                     map_part(req, at.buffer(), flags, at.offset, size_B, &status);
                     return status;
                  });
}

cl_int
enqueue_unmap(cl_command_queue d_q, void *pointer, cl_uint num_deps, const cl_event *d_deps,
              cl_event *rd_ev)
{
   return command(d_q, CL_COMMAND_SVM_UNMAP, num_deps, d_deps, rd_ev, false,
                  [&](const request &req) {
                     return unmap_part(req, location(req.q.context, pointer, 0).buffer(), pointer);
                  });
}

/* Whole allocations move, since kernels use them whole. */
cl_int
enqueue_migration(cl_command_queue d_q, cl_uint count, const void **pointers, const size_t *sizes,
                  cl_mem_migration_flags flags, cl_uint num_deps, const cl_event *d_deps,
                  cl_event *rd_ev)
{
   return command(
      d_q, CL_COMMAND_SVM_MIGRATE_MEM, num_deps, d_deps, rd_ev, false, [&](const request &req) {
         require(
            count && pointers &&
               !(flags & ~(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED)),
            CL_INVALID_VALUE);

         std::vector<location> locations;
         std::vector<devenq_buffer *> buffers(count);
         for (cl_uint i = 0; i < count; i++)
            buffers[i] =
               locations.emplace_back(req.q.context, pointers[i], sizes ? sizes[i] : 0).buffer();
         return enqueue(
            req, devenq_migrate(buffers.data(), flags & CL_MIGRATE_MEM_OBJECT_HOST ? 0 : count));
      });
}

} // namespace

devenq_svm *
svm_of(context &ctx)
{
   require(handles_any(ctx), CL_INVALID_OPERATION);

   auto make = [&] {
      const std::vector<devenq_device *> devices = map(runtime_of, ctx.devices());
      return adopt(devenq_svm_create(devices.data(), devices.size()), devenq_svm_destroy);
   };
   return attached(attached(ctx.ext)->svm, make).get();
}

std::shared_ptr<devenq_buffer>
view_of_svm(const memory_obj &mem, const devenq_buffer_owner &owner)
{
   if (!(mem.flags() & CL_MEM_USE_HOST_PTR))
      return nullptr;

   location at(mem.context, mem.host_ptr(), 0);
   if (!at.allocation)
      return nullptr;

   require(mem.size() <= devenq_buffer_size(at.buffer()) - at.offset, CL_INVALID_BUFFER_SIZE);
   auto view =
      adopt(devenq_sub_buffer_create(&owner, at.buffer(), mem.flags(), at.offset, mem.size()),
            devenq_buffer_destroy);

   /* The deleter holds the allocation. */
   return {view.release(), [held = std::shared_ptr(std::move(at.allocation))](
                              devenq_buffer *buffer) { devenq_buffer_destroy(buffer); }};
}

void
add_svm_api(cl_icd_dispatch &table)
{
   table.clSVMAlloc = allocate;
   table.clSVMFree = free_now;
   table.clEnqueueSVMFree = enqueue_free;
   table.clEnqueueSVMMemcpy = enqueue_copy;
   table.clEnqueueSVMMemFill = enqueue_fill;
   table.clEnqueueSVMMap = enqueue_map;
   table.clEnqueueSVMUnmap = enqueue_unmap;
   table.clEnqueueSVMMigrateMem = enqueue_migration;
}

} // namespace clover::devenq
