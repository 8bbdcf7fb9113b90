/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The device code that is built into the driver, or into its compiler. */

#pragma once

#include <stddef.h>
#include <string.h>

struct devenq_binary {
   const char *name;
   const void *data;
   size_t size_B;
};

/* Ends with a null name. */
extern const struct devenq_binary devenq_binaries[];

/* "core" and "overloads" are the library's bitcode. The name of an LLVM processor, such as
 * "gfx900", is the scheduler's ELF for that chip, and "gfx900-copy" is that of kernels/copy.cl.
 * The compiler has only "math", which is the bitcode of the math functions.
 */
static inline const struct devenq_binary *
devenq_find_binary(const char *name)
{
   for (const struct devenq_binary *binary = devenq_binaries; binary->name; binary++) {
      if (!strcmp(binary->name, name))
         return binary;
   }
   return NULL;
}
