/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A context has only devices of ours, or none. Clover keeps a buffer's contents for the others
 * and the runtime for ours, and neither knows what the other's commands have written.
 */

#include "util/log.h"

#include "api.hpp"

namespace clover::devenq {

namespace {

typedef void(CL_CALLBACK *callback)(const char *, const void *, size_t, void *);

cl_context
create_context(const cl_context_properties *properties, cl_uint num_devs,
               const cl_device_id *d_devs, callback notify, void *data, cl_int *r_errcode)
{
   const cl_int status = guard([&] {
      const ref_vector<device> devs = objs(d_devs, num_devs);
      if (all_of(handles, devs) || !any_of(handles, devs))
         return CL_SUCCESS;

      const char *message = "A GPU that has device enqueue cannot share a context with one that "
                            "lacks it. Create a context for each kind.";
      if (notify)
         notify(message, nullptr, 0, data);
      else
         mesa_loge("%s", message);
      return CL_DEVICE_NOT_AVAILABLE;
   });

   if (status == CL_SUCCESS)
      return clCreateContext(properties, num_devs, d_devs, notify, data, r_errcode);
   ret_error(r_errcode, status);
   return nullptr;
}

/* This may choose among the devices of the type, so it takes ours if there are any. */
cl_context
create_from_type(const cl_context_properties *properties, cl_device_type type, callback notify,
                 void *data, cl_int *r_errcode)
{
   std::vector<cl_device_id> devs;

   const cl_int status = guard([&] {
      cl_platform_id d_platform;
      cl_uint count = 0;

      if (!clGetPlatformIDs(1, &d_platform, nullptr) &&
          !clGetDeviceIDs(d_platform, type, 0, nullptr, &count)) {
         devs.resize(count);
         clGetDeviceIDs(d_platform, type, count, devs.data(), nullptr);
      }
      devs.erase(std::remove_if(devs.begin(), devs.end(),
                                [](cl_device_id d_dev) { return !handles(obj(d_dev)); }),
                 devs.end());
      return CL_SUCCESS;
   });

   if (status != CL_SUCCESS) {
      ret_error(r_errcode, status);
      return nullptr;
   }
   return devs.empty()
             ? clCreateContextFromType(properties, type, notify, data, r_errcode)
             : clCreateContext(properties, devs.size(), devs.data(), notify, data, r_errcode);
}

} // namespace

void
add_context_api(cl_icd_dispatch &table)
{
   table.clCreateContext = create_context;
   table.clCreateContextFromType = create_from_type;
}

} // namespace clover::devenq
