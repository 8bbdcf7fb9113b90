/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel for each math function, which calls it once on the type T. The host appends a line of
 * KERNEL for each.
 */

#ifndef T
#define T float
#endif

#ifdef OCML
/* AMD's library is linked in as bitcode, and reads its settings from these. */
constant bool __oclc_correctly_rounded_sqrt32 = false, __oclc_daz_opt = false;
constant bool __oclc_finite_only_opt = false, __oclc_unsafe_math_opt = false;
constant int __oclc_ISA_version = 9000;
#endif

typedef T pair __attribute__((ext_vector_type(2)));

static T
product_then_sum(T x, T y)
{
   const T product = x * y;
   return product + y;
}

/* All load and store the same. So the cost of a function is what its kernel executes beyond one
 * whose result is x.
 */
#define KERNEL(name, result)                                                                       \
   kernel void name(global pair *out, global const pair *in)                                       \
   {                                                                                               \
      const pair args = in[get_global_id(0)];                                                      \
      const T x = args.x, y = args.y;                                                              \
                                                                                                   \
      out[get_global_id(0)] = (pair)(result, y);                                                   \
   }
