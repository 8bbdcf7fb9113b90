/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <string>
#include <vector>

#include "CL/cl.h"

namespace clover::devenq {

/* The options of a build, a compile or a link. */
struct build_options {
   /* Throws invalid_build_options_error, with the reason in the log. */
   build_options(const std::string &text, std::string &log);

   /* The same options, as Clover's own compiler takes them. */
   std::string for_clover() const;

   std::vector<std::string> clang_args; /* with the language version */
   cl_version language = CL_MAKE_VERSION(1, 2, 0);
   bool debug = false;
   bool optimize = true;
   bool uniform = false;
   bool create_library = false;
};

} // namespace clover::devenq
