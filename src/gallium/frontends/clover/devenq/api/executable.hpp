/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <map>
#include <mutex>

#include "core/program.hpp"

#include "api.hpp"
#include "compiler/binary.h"

namespace clover::devenq {

typedef std::unique_ptr<void, void (*)(void *)> ralloc_ptr;
ralloc_ptr make_ralloc_context();

/* Throws CL_INVALID_BINARY, also for a binary that says it is for another device. */
devenq_program_binary read_binary(void *mem_ctx, devenq_bytes bytes, const device &dev);

/* The code of an executable, as a pipe_binary_program_header. */
const std::vector<char> &text_of(const binary &bin);

struct kernel_facts : pipe_native_kernel_info {
   binary::symbol symbol;
   const devenq_kernel *lowered; /* or null, in a binary that has stock Clover's code */
};

/* What launches need of a program that is built for one device. */
class executable {
public:
   /* Throws CL_INVALID_BINARY. */
   executable(const binary &bin, const device &dev);

   /* The buffer of program-scope variables, set up through `ctx` on first use. */
   pipe_resource *globals(pipe_context *ctx);

   std::map<std::string, kernel_facts> kernels;
   const devenq_program *lowered; /* likewise */

private:
   ralloc_ptr mem_ctx;
   std::mutex mutex;
   std::shared_ptr<pipe_resource> globals_buffer;
};

inline bool
is_built(const program &prog, const device &dev)
{
   return prog.build(dev).binary_type() == CL_PROGRAM_BINARY_TYPE_EXECUTABLE;
}

/* Throws CL_INVALID_PROGRAM_EXECUTABLE if the program has none for the device. */
std::shared_ptr<executable> executable_of(const program &prog, const device &dev);

} // namespace clover::devenq
