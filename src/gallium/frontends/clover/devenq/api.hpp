/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Our entry points. Each passes a device that is not ours on to Clover's own. */

#pragma once

#include <new>
#include <utility>

#include "api/util.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "pipe/p_device_enqueue.h"
#include "pipe/p_screen.h"

#include "hooks.hpp"

namespace clover::devenq {

/* A host queue runs in order whatever it says, which an out-of-order queue may. */
const cl_command_queue_properties host_queue_flags =
   CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE;

/* Each file adds its own entry points to the table. */
void add_corrections(cl_icd_dispatch &table);
void add_device_queue_api(cl_icd_dispatch &table);
void add_info_api(cl_icd_dispatch &table);
void add_kernel_api(cl_icd_dispatch &table);
void add_launch_api(cl_icd_dispatch &table);
void add_pipe_api(cl_icd_dispatch &table);
void add_transfer_api(cl_icd_dispatch &table);

/* The OpenCL C extensions and features that the device has. */
std::vector<cl_name_version> extensions_of(const device &dev);
std::vector<cl_name_version> features_of(const device &dev);

inline const pipe_device_enqueue &
driver(const device &dev)
{
   return *dev.screen()->device_enqueue;
}

inline void
require(bool condition, cl_int otherwise)
{
   if (!condition)
      throw error(otherwise);
}

/* Runs `body`, and returns its result or the code for what it threw. */
template <typename F>
cl_int
guard(F body)
{
   try {
      return body();
   } catch (error &e) {
      return e.get();
   } catch (std::bad_alloc &) {
      return CL_OUT_OF_HOST_MEMORY;
   }
}

/* The same, for an entry point that returns an object. */
template <typename F>
auto
guard(cl_int *r_errcode, F body)
{
   decltype(body()) object = nullptr;

   ret_error(r_errcode, guard([&] {
                object = body();
                return CL_SUCCESS;
             }));
   return object;
}

/* Returns what is in an object's slot, making it first if need be. */
template <typename T, typename... Args>
std::shared_ptr<T>
attached(std::shared_ptr<T> &slot, Args &&...args)
{
   std::shared_ptr<T> current = std::atomic_load(&slot);

   if (!current) {
      auto fresh = std::make_shared<T>(std::forward<Args>(args)...);
      if (std::atomic_compare_exchange_strong(&slot, &current, fresh))
         current = fresh;
   }
   return current;
}

/* Owns a reference to a resource, which may be null. */
std::shared_ptr<pipe_resource> adopt(pipe_resource *resource);

} // namespace clover::devenq
