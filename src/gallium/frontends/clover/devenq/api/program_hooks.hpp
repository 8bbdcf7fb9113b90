/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What Clover's programs call for a device of ours, beside compile_program() and link_program(). */

#pragma once

#include "core/program.hpp"
#include "devenq/hooks.hpp"

namespace clover::devenq {

/* Compiles and links in one step. */
binary build_program(const std::string &source, const device &dev, const std::string &options,
                     std::string &log);

/* Returns false if the bytes are not a binary that this device can run or link. */
bool load_binary(const device &dev, const unsigned char *bytes, size_t size_B, binary &bin);

size_t global_variables_size(const program &prog, const device &dev);

} // namespace clover::devenq
