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
   add_context_api(table);
   add_device_api(table);
   add_image_api(table);
   add_kernel_api(table);
   add_pipe_api(table);
   add_program_api(table);
   add_queue_api(table);
   add_sampler_api(table);
   add_svm_api(table);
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
