/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Folds of floating-point arithmetic that would change a zero, an infinity or a NaN. Each
 * expression is compared with itself in steps that the compiler cannot join.
 */

//! also unoptimised

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

/* The library may add steps of its own to fmin() and fmax(). */
#define MIN __builtin_elementwise_min
#define MAX __builtin_elementwise_max

#define STEP(T, value)                                                                             \
   ({                                                                                              \
      volatile T step = (value);                                                                   \
      step;                                                                                        \
   })

/* Any two NaNs are the same, and the two zeros are not. */
#define DIFFERS(a, b) (isnan(a) ? !isnan(b) : ((a) != (b)) | (signbit(a) != signbit(b)))

/* A condition on scalars gives 1, and one on vectors gives -1 in some element. */
#define IS_TRUE(condition) any((condition) | -(condition))

/* Sets a bit for each expression that is wrong. */
#define CHECK(T, joined, in_steps)                                                                 \
   do {                                                                                            \
      const T got = STEP(T, joined), wanted = (in_steps);                                          \
      wrong |= IS_TRUE(DIFFERS(got, wanted)) << checks++;                                          \
   } while (0)

#define CHECK_CHOICE(T, condition, a, b)                                                           \
   CHECK(T, (condition) ? (a) : (b), (condition) ? STEP(T, a) : STEP(T, b))

//! launch fill 1 1
kernel void
fill(global float *out)
{
   vstore8((float8)(-0.0f, 0.0f, -1.0f, 0.25f, -0.75f, INFINITY, -INFINITY, NAN), 8, out);
}

/* The work-items take every pair of those numbers. T has elements of type S, the last of which
 * before 1 is `almost_one`.
 */
#define KERNEL(T, S, almost_one)                                                                   \
   kernel void of_##T(global int *out, int slot)                                                   \
   {                                                                                               \
      const int id = get_global_id(0);                                                             \
      const T x = STEP(T, (T)(S)as_float(out[64 + id % 8]));                                       \
      const T y = STEP(T, (T)(S)as_float(out[64 + id / 8]));                                       \
      const T zero = (S)0, one = (S)1, odd = (S)3.25f, low = (S)(-4), last = (S)almost_one;        \
      int wrong = 0, checks = 0;                                                                   \
                                                                                                   \
      CHECK_CHOICE(T, x < zero, x, zero);                                                          \
      CHECK_CHOICE(T, zero < y, y, -zero);                                                         \
      CHECK_CHOICE(T, !(x >= zero), x, zero);                                                      \
      CHECK_CHOICE(T, y > -zero, y, -zero);                                                        \
      CHECK_CHOICE(T, islessgreater(x, odd), y, odd);                                              \
      CHECK(T, (zero - x) * y, STEP(T, zero - x) * y);                                             \
      CHECK(T, MIN(MAX(MAX(x *y, fabs(x *y)), zero), one) + zero,                                  \
            MIN(MAX(STEP(T, MAX(STEP(T, x) * y, fabs(STEP(T, x) * y))), zero), one) + zero);       \
      CHECK(T, MIN(MAX(MAX(-(x + y), x + y), zero), one) + zero,                                   \
            MIN(MAX(STEP(T, MAX(-(STEP(T, x) + y), STEP(T, x) + y)), zero), one) + zero);          \
      CHECK(T, isnan(x) ? x : MIN(x - floor(x), last),                                             \
            isnan(x) ? x : MIN(STEP(T, x - floor(x)), last));                                      \
      CHECK(T, -MIN(MAX(y - odd, low), zero), -STEP(T, MIN(MAX(STEP(T, y) - odd, low), zero)));    \
      atomic_or(&out[slot], wrong);                                                                \
      atomic_add(&out[slot + 1], checks);                                                          \
   }

//! launch of_half 64 64 0
//! launch of_half2 64 64 2
//! launch of_float 64 64 4
//! launch of_float3 64 64 6
//! launch of_double 64 64 8
//! expect 0 x5 : 0 640
KERNEL(half, half, 0x1.ffcp-1f)
KERNEL(half2, half, 0x1.ffcp-1f)
KERNEL(float, float, 0x1.fffffep-1f)
KERNEL(float3, float, 0x1.fffffep-1f)
KERNEL(double, double, 0x1.fffffffffffffp-1)

/* These take -0.0, 0.0, -1.0 and 0.25. */

//! launch product_to_half 4 4
//! expect 0 : 0x8000 0 0xbc00 0x3400
//! expect 4 : 0x00008000 0x80000000 0x3c00bc00 0xb4003400
kernel void
product_to_half(global int *out)
{
   const int id = get_global_id(0);
   const float x = as_float(out[64 + id]), minus_one = as_float(out[66]);

   out[id] = as_ushort((half)(x * fabs(minus_one)));
   vstore_half2(x * (float2)(-minus_one, minus_one), 4 + id, (global half *)out);
}

//! launch widened_choice 4 4
//! expect 0 : 0 0  0 0  0 0xbff00000  0 0
kernel void
widened_choice(global int *out)
{
   const float x = as_float(out[64 + get_global_id(0)]);

   ((global double *)out)[get_global_id(0)] = x < 0.0f ? (double)x : 0.0;
}

//! launch larger_half 4 4
//! expect 0 : 0x34003400 0x34003400 0x34003400 0x34003400
kernel void
larger_half(global int *out)
{
   const half2 in = STEP(half2, (half2)((half)as_float(out[64 + get_global_id(0)]), (half)0.5f));
   const half2 product = in * STEP(half2, (half)0.5f);

   out[get_global_id(0)] =
      as_int(MIN(MAX(MAX(product, product.yx), (half2)(half)0), (half2)(half)1));
}
