/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Trees that take a while, for the tests of what the host does meanwhile. */

#pragma once

#include "test.h"

/* chain() adds one to out[0] in each of `links` generations. until_stopped() goes
 * on doing so until out[1] is set, and then sets out[2].
 */
static const char *const chain_source =
   "#define NEXT(call) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, \\\n"
   "                                  ndrange_1D(1), ^{ call; })\n"
   "kernel void chain(global int *out, int links)\n"
   "{\n"
   "   atomic_inc(out);\n"
   "   if (links > 1)\n"
   "      NEXT(chain(out, links - 1));\n"
   "}\n"
   "kernel void until_stopped(global int *out)\n"
   "{\n"
   "   if (atomic_or(&out[1], 0)) {\n"
   "      out[2] = 1;\n"
   "   } else {\n"
   "      atomic_inc(out);\n"
   "      NEXT(until_stopped(out));\n"
   "   }\n"
   "}\n"
   "kernel void stop(global int *out) { atomic_xchg(&out[1], 1); }\n";

static inline cl_kernel
chain_kernel(cl_program program, cl_mem out, cl_int links)
{
   cl_kernel kernel = TEST_KERNEL(program, "chain", out);

   test_set_arg(kernel, 1, links);
   return kernel;
}
