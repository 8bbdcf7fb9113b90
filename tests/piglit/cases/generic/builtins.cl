/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The generic overloads of the built-ins, each with a pointer to every space. */

//! also unoptimised

/* SPIR-V does not say that a store of an int leaves the halves as they are. */
//! spirv-cost 130

//! launch vectors 3 3
//! expect 0 x3 : 456
//! expect 3 x3 : 7
//! clear
//! launch halves 3 3
//! expect 0 x3 : 6
//! expect 3 x3 : 9
//! clear
//! launch second_results 3 3
//! expect 0 x3 : 63

#define EACH_SPACE(T, name)                                                                        \
   local long4 shared[2];                                                                          \
   long4 own[2];                                                                                   \
   void *volatile spaces[] = {out + 64, shared, own};                                              \
   T *name = spaces[get_local_id(0)]

kernel void
vectors(global int *out)
{
   EACH_SPACE(short, p);

   /* Vectors of 3 are packed, and need only their elements' alignment. */
   vstore8((short8)(0, 1, 2, 3, 0, 0, 0, 7), 0, p);
   vstore3((short3)(4, 5, 6), 1, p + 1);
   const short4 v = vload4(1, p);
   out[get_local_id(0)] = 100 * v.x + 10 * v.y + v.z;
   out[3 + get_local_id(0)] = v.w;
}

kernel void
halves(global int *out)
{
   EACH_SPACE(half, p);

   vstore_half8((float8)9, 0, p);
   vstorea_half3((double3)(1, 2, 3), 1, p);
   const float3 v = vloada_half3(1, p);
   out[get_local_id(0)] = v.x + v.y + v.z;
   out[3 + get_local_id(0)] = vload_half3(1, p).x == 9 ? vload_half(7, p) : -1;
}

kernel void
second_results(global int *out)
{
   EACH_SPACE(void, p);
   int right = 0;

   right |= (frexp(48.0, (int *)p) == 0.75 && *(int *)p == 6) << 0;
   right |= (all(modf((float2)(2.5f, -1.25f), (float2 *)p) == (float2)(0.5f, -0.25f)) &&
             ((float *)p)[1] == -1)
            << 1;
   right |= (fract(-1.25f, (float *)p) == 0.75f && *(float *)p == -2) << 2;
   right |= (sincos(0.0f, (float *)p) == 0 && *(float *)p == 1) << 3;
   right |= (remquo(14.0f, 4.5f, (int *)p) == 0.5f && *(int *)p == 3) << 4;
   right |= (lgamma_r(-0.5f, (int *)p) > 1.26f && *(int *)p == -1) << 5;
   out[get_local_id(0)] = right;
}
