/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "api.hpp"

#include <map>

namespace clover::devenq {

cl_icd_dispatch
add_entry_points(cl_icd_dispatch table)
{
   add_device_api(table);
   add_kernel_api(table);
   add_pipe_api(table);
   add_program_api(table);
   add_queue_api(table);
   add_svm_api(table);

   /* OpenCL 3.0 requires this of a device without images, too. */
   table.clCreateSamplerWithProperties = [](cl_context d_ctx, const cl_sampler_properties *,
                                            cl_int *r_errcode) {
      return guard(r_errcode, [&]() -> cl_sampler {
         obj(d_ctx);
         throw error(CL_INVALID_OPERATION);
      });
   };
   return table;
}

void *
find_extension_function(const std::string &name)
{
   const std::map<std::string, void *> functions = {
      {"clCreateCommandQueueWithPropertiesKHR",
       (void *)_dispatch.clCreateCommandQueueWithProperties},
      {"clGetKernelSubGroupInfoKHR", (void *)_dispatch.clGetKernelSubGroupInfoKHR},
      {"clGetKernelSuggestedLocalWorkSizeKHR", (void *)suggest_local_size},
   };
   return functions.count(name) ? functions.at(name) : nullptr;
}

} // namespace clover::devenq
