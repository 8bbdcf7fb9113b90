/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Constants of 64 bits that do not fit the 32 of an instruction's literal. The workaround for sums
 * with zero makes a copy of each element of a constant vector, and LLVM folds them into the copies.
 */

//! launch sums 1 1
//! expect 0 : 3 5 -8 1 100000

kernel void
sums(global int *out)
{
   const int zero = out[100];

   vstore3(convert_int3((double3)(3, 5, -8) + zero), 0, out);
   vstore2(convert_int2((double2)(1.1, 100000.1) + (double2)zero), 0, out + 3);
}
