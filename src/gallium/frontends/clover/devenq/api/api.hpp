/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the files of this folder share. */

#pragma once

#include <new>
#include <utility>

#include "api/util.hpp"
#include "core/context.hpp"
#include "core/device.hpp"
#include "core/event.hpp"
#include "pipe/p_device_enqueue.h"
#include "pipe/p_screen.h"

#include "devenq/runtime/runtime.h"

#include "hooks.hpp"

namespace clover::devenq {

/* Each file adds its own entry points to the table. */
void add_context_api(cl_icd_dispatch &table);
void add_device_api(cl_icd_dispatch &table);
void add_image_api(cl_icd_dispatch &table);
void add_kernel_api(cl_icd_dispatch &table);
void add_pipe_api(cl_icd_dispatch &table);
void add_program_api(cl_icd_dispatch &table);
void add_queue_api(cl_icd_dispatch &table);
void add_sampler_api(cl_icd_dispatch &table);
void add_svm_api(cl_icd_dispatch &table);

/* The table has no place for this one. */
clGetKernelSuggestedLocalWorkSizeKHR_t suggest_local_size;

/* The OpenCL C extensions and features that the device has. */
std::vector<cl_name_version> extensions_of(const device &dev);
std::vector<cl_name_version> features_of(const device &dev);
std::string join_names(const std::vector<cl_name_version> &items);

devenq_device *runtime_of(const device &dev);

/* Null unless the device is ours, and the program has an executable for it. */
std::shared_ptr<devenq_code> code_of(const program &prog, const device &dev);

/* Returns false if there is no answer to put. */
bool put(const devenq_answer &answer, property_buffer &buf);

/* Takes over the reference to the command, which is null if memory was short. */
cl_int enqueue(const request &req, devenq_command *command);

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

/* Takes over a reference to one of the runtime's objects. Throws if there is none. */
template <typename T>
std::unique_ptr<T, void (*)(T *)>
adopt(T *object, void (*release)(T *), cl_int otherwise = CL_OUT_OF_HOST_MEMORY)
{
   require(object, otherwise);
   return {object, release};
}

template <typename T> using owned = std::unique_ptr<T, void (*)(T *)>;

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

/* Checks what every command has, and then has `make` enqueue it. */
template <typename F>
cl_int
command(cl_command_queue d_q, cl_command_type type, cl_uint num_deps, const cl_event *d_deps,
        cl_event *rd_ev, cl_bool blocking, F make)
{
   return guard([&] {
      command_queue &q = obj(d_q);
      const ref_vector<event> deps = objs<wait_list_tag>(d_deps, num_deps);

      require(bool(q.ext), CL_INVALID_OPERATION);
      for (const event &dep : deps)
         require(dep.context() == q.context(), CL_INVALID_CONTEXT);
      return make(request{q, type, deps, rd_ev, blocking});
   });
}

/* Returns what is in an object's slot, which the first caller's `make` fills. */
template <typename T, typename F = std::shared_ptr<T> (*)()>
std::shared_ptr<T>
attached(std::shared_ptr<T> &slot, F make = std::make_shared<T>)
{
   std::shared_ptr<T> current = std::atomic_load(&slot);

   if (!current) {
      std::shared_ptr<T> fresh = make();
      if (std::atomic_compare_exchange_strong(&slot, &current, fresh))
         current = fresh;
   }
   return current;
}

} // namespace clover::devenq
