/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "core/kernel.hpp"

#include "api/executable.hpp"
#include "device_queue.hpp"
#include "host_queue.hpp"

namespace clover::devenq {

/* A kernel's code, uploaded for one queue. */
struct compute_state {
   compute_state(std::shared_ptr<host_queue> queue, const binary &bin, const executable &exe);
   ~compute_state();

   const std::shared_ptr<host_queue> queue;
   pipe_native_program *program;
};

/* An argument as it was given to clSetKernelArg. */
struct argument {
   bool is_set = false;
   size_t size_B = 0;
   std::vector<uint8_t> value; /* empty if that was null */

   template <typename T> T as() const
   {
      T handle = nullptr;
      if (value.size() == sizeof(handle))
         memcpy(&handle, value.data(), sizeof(handle));
      return handle;
   }
};

/* A launch may be held back, so it takes its own copy of the arguments from here. */
class kernel_state {
public:
   explicit kernel_state(const kernel &kern) : args(kern.args().size())
   {
   }

   std::vector<argument> args;
   std::shared_ptr<compute_state> last_state; /* accessed atomically */
};

inline devenq_arg
describe_arg(const kernel_facts &facts, unsigned index)
{
   return facts.lowered && index < facts.lowered->num_args ? facts.lowered->args[index]
                                                           : devenq_arg{};
}

/* Returns where each local argument goes, and as one more element the total size. */
std::vector<size_t> lay_out_locals(const kernel_facts &facts, const std::vector<argument> &args);

} // namespace clover::devenq
