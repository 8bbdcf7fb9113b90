/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Halves that are the same in all lanes, and that branches choose. On GFX11, LLVM 22 lost them. */

//! also unoptimised

//! launch chosen 1 1 3
//! expect 0 : 0xc600
//! launch chosen 1 1 -2
//! expect 0 : 0x3800

/* Each function gives the same for a uniform argument as for one that may vary. */
//! clear
//! launch compared 16 1
//! expect 0 x16 : 0

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

kernel void
chosen(global int *out, int number)
{
   const half x = number;
   half y;

   if (number > 0) {
      y = x + x;
      out[1] = 1;
   } else {
      y = 1 / x;
      out[2] = 1;
   }
   out[0] = as_ushort(copysign(y, -x));
}

bool
differ(half a, half b)
{
   return as_ushort(a) != as_ushort(b) && !(isnan(a) && isnan(b));
}

kernel void
compared(global int *out)
{
   const int group = get_group_id(0);
   volatile int own = group;
   const half x = (half)(group - 7) * 0.1875h, y = (half)(own - 7) * 0.1875h;
   int count = 0;

#define ONE(f) count += differ(f(x), f(y))
#define TWO(f) count += differ(f(x + 2, x), f(y + 2, y))
   ONE(acos), ONE(acosh), ONE(acospi), ONE(asin), ONE(asinh), ONE(asinpi), ONE(atan), ONE(atanh);
   ONE(cbrt), ONE(cos), ONE(cosh), ONE(erf), ONE(erfc), ONE(expm1), ONE(log1p), ONE(round);
   ONE(sign), ONE(sin), ONE(sinh), ONE(sinpi), ONE(tan), ONE(tanh), ONE(tanpi), ONE(tgamma);
   TWO(atan2), TWO(copysign), TWO(fmod), TWO(hypot), TWO(nextafter), TWO(pow), TWO(remainder);
   out[group] = count;
}
