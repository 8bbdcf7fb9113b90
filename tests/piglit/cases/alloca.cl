/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Clang's __builtin_alloca() works where its total is known at build time. */

//! also unoptimised
//! no-spirv O0 O2

//! launch reverse 32 32 1
//! expect 0 : 31 30 29 28

//! options -cl-std=CL2.0 -DCOUNT=repeats
//! build-fails the size of an alloca must be known

//! options -cl-std=CL2.0 -DIN_A_LOOP
//! build-fails an alloca in a loop is not supported

#ifndef COUNT
#define COUNT 32
#endif

kernel void
reverse(global int *out, int repeats)
{
#ifdef IN_A_LOOP
   while (repeats--) {
#else
   if (repeats) {
#endif
      volatile int *numbers = __builtin_alloca(COUNT * sizeof(int));
      for (int i = 0; i < COUNT; i++)
         numbers[i] = i;
      out[get_local_id(0)] = numbers[31 - get_local_id(0)];
   }
}
