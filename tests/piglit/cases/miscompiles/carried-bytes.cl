/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Small arrays of bytes, in registers, that are carried through many branches. LLVM 19 packed them
 * in an order that changed from one build to the next. The sum is that of the same code as C.
 */

//! options -cl-std=CL2.0 -cl-opt-disable
//! launch sum 64 64
//! expect 0 : -90325

uint
shuffle_bytes(uint seed, uint turns)
{
   char bytes[4];
   for (int i = 0; i < 4; i++)
      bytes[i] = seed + i * turns;

   for (uint turn = 0; turn < turns; turn++) {
      if (seed % 7 == turn)
         break;
      for (uint i = 0; i < (seed & 7); i++) {
         if ((seed + i + turn) % 3 == 0)
            continue;
         bytes[(seed * i) % 4] = turn + 10;
      }
   }

   uint hash = 0;
   for (int i = 0; i < 4; i++)
      hash = hash * 3 + bytes[i];
   return hash;
}

uint
compute(uint id)
{
   uint hash = id;

   for (uint outer = 0; outer < 2; outer++) {
      if (hash % 5 == 0)
         continue;
      for (uint middle = 0; middle < 1 + id % 2; middle++) {
         for (uint inner = 0; inner < 3; inner++) {
            if (hash & 4)
               hash += shuffle_bytes(hash, id % 3);
            switch (hash % 4) {
            case 0:
               hash ^= shuffle_bytes(id + inner, 2);
               break;
            case 1:
               goto next;
            default:
               hash += 5;
            }
         }
      next:
         hash -= shuffle_bytes(id + outer, middle + 1);
      }
   }
   return hash;
}

kernel void
sum(global int *out)
{
   atomic_add(out, compute(get_global_id(0)));
}
