/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "api.hpp"

#include "util/u_inlines.h"

namespace clover::devenq {

bool
handles(const device &dev)
{
   return dev.screen()->device_enqueue;
}

std::shared_ptr<pipe_resource>
adopt(pipe_resource *resource)
{
   return {resource, [](pipe_resource *r) { pipe_resource_reference(&r, nullptr); }};
}

cl_icd_dispatch
wrap_dispatch(cl_icd_dispatch table)
{
   add_corrections(table);
   add_device_queue_api(table);
   add_info_api(table);
   add_kernel_api(table);
   add_launch_api(table);
   add_pipe_api(table);
   add_transfer_api(table);
   return table;
}

} // namespace clover::devenq
