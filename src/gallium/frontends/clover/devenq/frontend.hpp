/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <string>
#include <vector>

#include <llvm/IR/Module.h>

#include "options.hpp"

namespace clover::devenq {

struct frontend_input {
   const std::string &source;
   const std::vector<std::pair<std::string, std::string>> &headers;
   const build_options &options;
   std::string cpu, triple;
   std::vector<std::string> extensions, features;
};

/* Runs clang, and leaves the IR unoptimised for the lowering. Throws build_error. */
std::unique_ptr<::llvm::Module> run_frontend(::llvm::LLVMContext &ctx, const frontend_input &input,
                                             std::string &log);

/* Throws invalid_build_options_error unless clang knows them all. */
void check_options(const build_options &options, std::string &log);

} // namespace clover::devenq
