/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Buffers and pipes, and the commands that move their bytes. */

#include "memory.hpp"

namespace clover::devenq {

namespace {

devenq_place
to_runtime(const place &side)
{
   return {side.buffer, const_cast<void *>(side.host), dot(side.origin, side.pitch), side.pitch[1],
           side.pitch[2]};
}

cl_mem
create_pipe(cl_context d_ctx, cl_mem_flags flags, cl_uint packet_B, cl_uint max_packets,
            const cl_pipe_properties *properties, cl_int *r_errcode)
{
   return guard(r_errcode, [&]() -> cl_mem {
      const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
      context &ctx = obj(d_ctx);

      require(handles_any(ctx), CL_INVALID_OPERATION);
      require(!(flags & ~allowed) && !(properties && *properties), CL_INVALID_VALUE);
      return new pipe_object(ctx, flags ? flags : allowed, packet_B, max_packets, properties);
   });
}

cl_int
get_pipe_info(cl_mem d_mem, cl_pipe_info param, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      property_buffer buf{r_buf, size, r_size};
      const auto *pipe = dynamic_cast<pipe_object *>(&obj(d_mem));
      require(pipe, CL_INVALID_MEM_OBJECT);

      if (param == CL_PIPE_PACKET_SIZE)
         buf.as_scalar<cl_uint>() = pipe->packet_B;
      else if (param == CL_PIPE_MAX_PACKETS)
         buf.as_scalar<cl_uint>() = pipe->max_packets;
      else if (param == CL_PIPE_PROPERTIES)
         buf.as_vector<cl_pipe_properties>() = pipe->pipe_properties;
      else
         return CL_INVALID_VALUE;
      return CL_SUCCESS;
   });
}

} // namespace

devenq_buffer_owner
as_owner(memory_obj &mem)
{
   return {
      &mem,
      [](void *object) { static_cast<memory_obj *>(object)->retain(); },
      [](void *object) { return static_cast<memory_obj *>(object)->release(); },
      [](void *object) { delete static_cast<memory_obj *>(object); },
   };
}

pipe_object::pipe_object(clover::context &ctx, cl_mem_flags flags, cl_uint packet_B,
                         cl_uint max_packets, const cl_pipe_properties *properties)
    : memory_obj(ctx, {}, flags, size_t(packet_B) * max_packets, nullptr), packet_B(packet_B),
      max_packets(max_packets), pipe_properties(properties ? 1 : 0, 0)
{
   auto devices = ctx.devices();
   const device &dev = find(handles, devices);
   const devenq_buffer_owner owner = as_owner(*this);

   require(packet_B && max_packets && packet_B <= driver(dev).max_packet_B, CL_INVALID_PIPE_SIZE);
   require(size() <= dev.max_mem_alloc_size(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
   ext = adopt(devenq_pipe_create(&owner, runtime_of(dev), packet_B, max_packets),
               devenq_buffer_destroy, CL_MEM_OBJECT_ALLOCATION_FAILURE);
}

void
add_pipe_api(cl_icd_dispatch &table)
{
   table.clCreatePipe = create_pipe;
   table.clGetPipeInfo = get_pipe_info;
}

bool
attach(memory_obj &mem)
{
   if (!handles_any(mem.context))
      return false;

   const devenq_buffer_owner owner = as_owner(mem);
   const auto *sub = dynamic_cast<sub_buffer *>(&mem);
   if (!sub && (mem.ext = view_of_svm(mem, owner)))
      return true;

   mem.ext = adopt(sub ? devenq_sub_buffer_create(&owner, buffer_of(sub->parent), mem.flags(),
                                                  sub->offset(), mem.size())
                       : devenq_buffer_create(&owner, mem.flags(), mem.size(), mem.host_ptr()),
                   devenq_buffer_destroy);
   return true;
}

devenq_buffer *
buffer_of(const memory_obj &mem)
{
   require(bool(mem.ext), CL_INVALID_MEM_OBJECT);
   return mem.ext.get();
}

bool
get_info(const memory_obj &mem, cl_mem_info param, property_buffer &buf)
{
   if (mem.ext && param == CL_MEM_MAP_COUNT)
      buf.as_scalar<cl_uint>() = devenq_buffer_map_count(mem.ext.get());
   else if (mem.ext && param == CL_MEM_USES_SVM_POINTER)
      buf.as_scalar<cl_bool>() = devenq_buffer_is_svm(mem.ext.get());
   else
      return false;
   return true;
}

place::place(const void *host, const vector &origin, const vector &pitch)
    : host(host), origin(origin), pitch(pitch)
{
}

place::place(const memory_obj &mem, const vector &origin, const vector &pitch)
    : buffer(buffer_of(mem)), host(nullptr), origin(origin), pitch(pitch)
{
}

cl_int
copy_bytes(const request &req, const place &dst, const place &src, const place::vector &region)
{
   const devenq_place to = to_runtime(dst), from = to_runtime(src);
   return enqueue(req, devenq_copy(&to, &from, region.data()));
}

cl_int
fill_buffer(const request &req, const memory_obj &mem, size_t offset, size_t size_B,
            const void *pattern, size_t pattern_B)
{
   return enqueue(req, devenq_fill(buffer_of(mem), offset, size_B, pattern, pattern_B));
}

/* The host sees a buffer through a device, so nothing is gained by moving it there. */
cl_int
migrate(const request &req, const ref_vector<memory_obj> &mems, bool to_host)
{
   const std::vector<devenq_buffer *> buffers = map(buffer_of, mems);
   return enqueue(req, devenq_migrate(buffers.data(), to_host ? 0 : buffers.size()));
}

void *
enqueue_map(const request &req, devenq_buffer *buffer, devenq_command *map, void *pointer,
            cl_int *r_errcode)
{
   const cl_int status = enqueue(req, map);

   /* The application will not unmap what it was not given. */
   devenq_command *unmap;
   if (status != CL_SUCCESS && pointer && !devenq_unmap(req.q.ext.get(), buffer, pointer, &unmap))
      devenq_command_release(unmap);

   ret_error(r_errcode, status);
   return status == CL_SUCCESS ? pointer : nullptr;
}

void *
map_part(const request &req, devenq_buffer *buffer, cl_map_flags flags, size_t offset,
         size_t size_B, cl_int *r_errcode)
{
   void *pointer = nullptr;
   devenq_command *map = devenq_map(req.q.ext.get(), buffer, flags, offset, size_B, &pointer);

   return enqueue_map(req, buffer, map, pointer, r_errcode);
}

cl_int
unmap_part(const request &req, devenq_buffer *buffer, void *pointer)
{
   devenq_command *command;
   const cl_int status = devenq_unmap(req.q.ext.get(), buffer, pointer, &command);
   return status == CL_SUCCESS ? enqueue(req, command) : status;
}

void *
map_buffer(const request &req, const memory_obj &mem, cl_map_flags flags, size_t offset,
           size_t size_B, cl_int *r_errcode)
{
   return map_part(req, buffer_of(mem), flags, offset, size_B, r_errcode);
}

cl_int
unmap_buffer(const request &req, const memory_obj &mem, void *pointer)
{
   require(mem.context() == req.q.context(), CL_INVALID_CONTEXT);
   return unmap_part(req, buffer_of(mem), pointer);
}

} // namespace clover::devenq
