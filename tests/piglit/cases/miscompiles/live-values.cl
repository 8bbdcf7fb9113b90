/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* 336 values of 64 bits are alive across divergent loops, and half of them are uniform. So scalar
 * registers are spilled to the lanes of a vector one, which is itself spilled. LLVM 19 let that
 * overwrite the values of inactive lanes. The sum is that of the same code as C.
 */

//! no-spirv O2
//! launch sum 128 16
//! expect 0 : -766828942

/* Calls a macro with the number of each group of variables, and that of the next group. */
// clang-format off
#define EACH(f)                                                                                    \
   f(0, 1) f(1, 2) f(2, 3) f(3, 4) f(4, 5) f(5, 6) f(6, 7) f(7, 8) f(8, 9) f(9, 10) f(10, 11)      \
   f(11, 12) f(12, 13) f(13, 14) f(14, 15) f(15, 16) f(16, 17) f(17, 18) f(18, 19) f(19, 20)       \
   f(20, 21) f(21, 22) f(22, 23) f(23, 24) f(24, 25) f(25, 26) f(26, 27) f(27, 28) f(28, 29)       \
   f(29, 30) f(30, 31) f(31, 32) f(32, 33) f(33, 34) f(34, 35) f(35, 36) f(36, 37) f(37, 38)       \
   f(38, 39) f(39, 40) f(40, 41) f(41, 0)
// clang-format on

#define NEXT(state) (state = state * 6364136223846793005ul + (state >> 29))

#define DECLARE(n, next)                                                                           \
   ulong a##n = NEXT(shared), b##n = NEXT(shared), c##n = NEXT(shared), d##n = NEXT(shared);       \
   ulong e##n = NEXT(own), f##n = NEXT(own), g##n = NEXT(own), h##n = NEXT(own);

#define BRANCH(n)                                                                                  \
   if (c##n & 4) {                                                                                 \
      for (uint i = 0; i < (a##n & 3); i++) {                                                      \
         f##n = h##n - hash;                                                                       \
         if (d##n % 4 == i)                                                                        \
            continue;                                                                              \
         hash = hash * 7 + b##n;                                                                   \
      }                                                                                            \
   } else {                                                                                        \
      for (uint i = 0; i < (c##n & 3); i++) {                                                      \
         h##n = d##n - hash;                                                                       \
         if (h##n % 4 == i)                                                                        \
            continue;                                                                              \
         h##n ^= h##n * 5;                                                                         \
      }                                                                                            \
   }                                                                                               \
   if (h##n & 2) {                                                                                 \
      if (g##n & 1) {                                                                              \
         h##n ^= e##n * 5;                                                                         \
      } else {                                                                                     \
         g##n = h##n - hash;                                                                       \
      }                                                                                            \
   } else {                                                                                        \
      for (uint i = 0; i < (f##n & 3); i++) {                                                      \
         bytes[b##n % 4] = g##n;                                                                   \
         if (a##n % 4 == i)                                                                        \
            continue;                                                                              \
         e##n = e##n - hash;                                                                       \
      }                                                                                            \
   }

#define MIX(n, next)                                                                               \
   a##n ^= b##next >> 1;                                                                           \
   b##n ^= c##next >> 1;                                                                           \
   c##n ^= d##next >> 1;                                                                           \
   d##n ^= a##next >> 1;                                                                           \
   e##n ^= b##next >> 1;                                                                           \
   f##n ^= h##next >> 1;                                                                           \
   g##n ^= f##next >> 1;                                                                           \
   h##n ^= a##next >> 1;

#define SUM(n, next)                                                                               \
   hash = hash * 9 + a##n;                                                                         \
   hash = hash * 9 + b##n;                                                                         \
   hash = hash * 9 + c##n;                                                                         \
   hash = hash * 9 + d##n;                                                                         \
   hash = hash * 9 + e##n;                                                                         \
   hash = hash * 9 + f##n;                                                                         \
   hash = hash * 9 + g##n;                                                                         \
   hash = hash * 9 + h##n;

uint
compute(uint id, uint group)
{
   ulong own = id + 1, shared = group + 77, hash = 1;
   uchar bytes[4];

   for (int i = 0; i < 4; i++)
      bytes[i] = id * i;
   EACH(DECLARE);

   for (uint turn = 0; turn < 2 + group % 2; turn++) {
      BRANCH(0);
      BRANCH(8);
      BRANCH(16);
      BRANCH(24);
      BRANCH(32);
      BRANCH(40);
      EACH(MIX);
   }

   EACH(SUM);
   for (int i = 0; i < 4; i++)
      hash = hash * 3 + bytes[i];
   return hash ^ hash >> 32;
}

kernel void
sum(global int *out)
{
   atomic_add(out, compute(get_global_id(0), get_group_id(0)));
}
