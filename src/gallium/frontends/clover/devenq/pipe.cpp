/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "pipe.hpp"

namespace clover::devenq {

pipe_object::pipe_object(clover::context &ctx, cl_mem_flags flags, cl_uint packet_B,
                         cl_uint max_packets, const cl_pipe_properties *properties)
    : memory_obj(ctx, {}, flags, size_t(packet_B) * max_packets, nullptr), packet_B(packet_B),
      max_packets(max_packets), pipe_properties(properties ? 1 : 0, 0)
{
   for (const device &dev : ctx.devices()) {
      if (!handles(dev))
         continue;

      require(packet_B && max_packets && packet_B <= driver(dev).max_packet_B,
              CL_INVALID_PIPE_SIZE);
      require(size() <= dev.max_mem_alloc_size(), CL_MEM_OBJECT_ALLOCATION_FAILURE);
      memory[&dev] = adopt(driver(dev).create_pipe(dev.screen(), packet_B, max_packets));
      require(bool(memory[&dev]), CL_MEM_OBJECT_ALLOCATION_FAILURE);
   }
}

cl_mem_object_type
pipe_object::type() const
{
   return CL_MEM_OBJECT_PIPE;
}

resource &
pipe_object::resource_in(command_queue &q)
{
   throw error(CL_INVALID_MEM_OBJECT);
}

resource &
pipe_object::resource_undef(command_queue &q)
{
   return resource_in(q);
}

void
pipe_object::resource_out(command_queue &q)
{
}

namespace {

cl_mem
create_pipe(cl_context d_ctx, cl_mem_flags flags, cl_uint packet_B, cl_uint max_packets,
            const cl_pipe_properties *properties, cl_int *r_errcode)
{
   return guard(r_errcode, [&]() -> cl_mem {
      const cl_mem_flags allowed = CL_MEM_READ_WRITE | CL_MEM_HOST_NO_ACCESS;
      context &ctx = obj(d_ctx);

      require(any_of(handles, ctx.devices()), CL_INVALID_OPERATION);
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

      switch (param) {
      case CL_PIPE_PACKET_SIZE:
         buf.as_scalar<cl_uint>() = pipe->packet_B;
         return CL_SUCCESS;
      case CL_PIPE_MAX_PACKETS:
         buf.as_scalar<cl_uint>() = pipe->max_packets;
         return CL_SUCCESS;
      case CL_PIPE_PROPERTIES:
         buf.as_vector<cl_pipe_properties>() = pipe->pipe_properties;
         return CL_SUCCESS;
      default:
         return CL_INVALID_VALUE;
      }
   });
}

} // namespace

void
add_pipe_api(cl_icd_dispatch &table)
{
   table.clCreatePipe = create_pipe;
   table.clGetPipeInfo = get_pipe_info;
}

} // namespace clover::devenq
