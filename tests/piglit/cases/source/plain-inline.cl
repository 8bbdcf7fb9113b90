/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* `inline` alone defines a function, as it does for AMD's and NVIDIA's compilers. */

//! also unoptimised linked

/* Clang by itself leaves these functions out of a module. */
//! no-spirv O0 O2

//! options -cl-std=CL1.2
//! launch fill 4 4
//! expect 0 : 1 7 13 19
//! clear
//! options -cl-std=CL2.0
//! launch fill 4 4
//! expect 0 : 1 7 13 19

inline int twice(int x);

inline __attribute__((noinline)) int
thrice(int x)
{
   return 3 * x;
}

inline kernel void
fill(global int *out)
{
   out[get_global_id(0)] = twice(thrice(get_global_id(0))) + 1;
}

inline int
twice(int x)
{
   return 2 * x;
}
