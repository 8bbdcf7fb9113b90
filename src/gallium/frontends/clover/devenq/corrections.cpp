/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Entry points that have nothing to do with our features, but that Clover lacks
 * or answers otherwise than OpenCL 3.0 requires.
 */

#include "core/kernel.hpp"
#include "core/platform.hpp"

#include "api.hpp"

namespace clover::devenq {

namespace {

bool
is_ours(const context &ctx)
{
   return all_of(handles, ctx.devices());
}

void
check_device_type(cl_platform_id d_platform, cl_device_type type)
{
   const cl_device_type known = CL_DEVICE_TYPE_DEFAULT | CL_DEVICE_TYPE_CPU | CL_DEVICE_TYPE_GPU |
                                CL_DEVICE_TYPE_ACCELERATOR | CL_DEVICE_TYPE_CUSTOM;

   require(type & known || !any_of(handles, find_platform(d_platform)), CL_INVALID_DEVICE_TYPE);
}

cl_int
get_device_ids(cl_platform_id d_platform, cl_device_type type, cl_uint count, cl_device_id *rd_devs,
               cl_uint *r_count)
{
   return guard([&] {
      check_device_type(d_platform, type);
      return clGetDeviceIDs(d_platform, type, count, rd_devs, r_count);
   });
}

cl_context
create_context_from_type(const cl_context_properties *props, cl_device_type type,
                         void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
                         void *data, cl_int *r_errcode)
{
   return guard(r_errcode, [&] {
      cl_platform_id d_platform;
      clGetPlatformIDs(1, &d_platform, nullptr);
      check_device_type(d_platform, type);

      cl_int status;
      cl_context d_ctx = clCreateContextFromType(props, type, notify, data, &status);
      require(status == CL_SUCCESS, status);
      return d_ctx;
   });
}

cl_int
set_queue_property(cl_command_queue d_q, cl_command_queue_properties flags, cl_bool enable,
                   cl_command_queue_properties *r_old)
{
   return guard([&] {
      command_queue &q = obj(d_q);
      require(!(flags & ~host_queue_flags), CL_INVALID_VALUE);

      if (r_old)
         *r_old = q.props();
      q.set_props(enable ? q.props() | flags : q.props() & ~flags);
      return CL_SUCCESS;
   });
}

/* The flag is meant for queries of image formats, but programs give it to buffers too. */
cl_mem
create_buffer(cl_context d_ctx, cl_mem_flags flags, size_t size_B, void *host, cl_int *r_errcode)
{
   if (guard([&] { return is_ours(obj(d_ctx)) ? CL_SUCCESS : CL_INVALID_CONTEXT; }) == CL_SUCCESS)
      flags &= ~cl_mem_flags(CL_MEM_KERNEL_READ_AND_WRITE);
   return clCreateBuffer(d_ctx, flags, size_B, host, r_errcode);
}

cl_int
get_memory_info(cl_mem d_mem, cl_mem_info param, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      const memory_obj &mem = obj(d_mem);
      if (param != CL_MEM_HOST_PTR || mem.flags() & CL_MEM_USE_HOST_PTR || !is_ours(mem.context))
         return clGetMemObjectInfo(d_mem, param, size, r_buf, r_size);

      property_buffer(r_buf, size, r_size).as_scalar<void *>() = nullptr;
      return CL_SUCCESS;
   });
}

cl_int
get_kernel_info(cl_kernel d_kern, cl_kernel_info param, size_t size, void *r_buf, size_t *r_size)
{
   return guard([&] {
      const kernel &kern = obj(d_kern);
      if (param != CL_KERNEL_ATTRIBUTES || !is_ours(kern.program().context))
         return clGetKernelInfo(d_kern, param, size, r_buf, r_size);

      /* Clover writes uint4 as "unsigned int4", and float4 as LLVM does. */
      std::string text = find(name_equals(kern.name()), kern.program().symbols()).attributes;
      const size_t open = text.find('<'), by = text.find(" x "), close = text.find('>');
      if (open != std::string::npos) {
         const std::string count = text.substr(open + 1, by - open - 1);
         text.replace(close, 1, count).erase(open, by + 3 - open);
      } else if (const size_t at = text.find("unsigned "); at != std::string::npos) {
         text.replace(at, strlen("unsigned "), "u");
      }

      property_buffer(r_buf, size, r_size).as_string() = text;
      return CL_SUCCESS;
   });
}

cl_program
create_program_with_il(cl_context d_ctx, const void *il, size_t size_B, cl_int *r_errcode)
{
   const cl_int status =
      guard([&] { return is_ours(obj(d_ctx)) ? CL_INVALID_OPERATION : CL_SUCCESS; });
   if (status == CL_SUCCESS)
      return clCreateProgramWithIL(d_ctx, il, size_B, r_errcode);

   ret_error(r_errcode, status);
   return nullptr;
}

cl_sampler
create_sampler(cl_context d_ctx, const cl_sampler_properties *, cl_int *r_errcode)
{
   return guard(r_errcode, [&]() -> cl_sampler {
      obj(d_ctx);
      throw error(CL_INVALID_OPERATION); /* as there are no images */
   });
}

} // namespace

void
add_corrections(cl_icd_dispatch &table)
{
   table.clCreateBuffer = create_buffer;
   table.clCreateContextFromType = create_context_from_type;
   table.clCreateProgramWithIL = create_program_with_il;
   table.clCreateSamplerWithProperties = create_sampler;
   table.clGetDeviceIDs = get_device_ids;
   table.clGetKernelInfo = get_kernel_info;
   table.clGetMemObjectInfo = get_memory_info;
   table.clSetCommandQueueProperty = set_queue_property;
}

} // namespace clover::devenq
