/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Blocks that are called, stored, enqueued twice, nested, and enqueued by a helper. */

//! also unoptimised binary linked

//! queue default 16384
//! launch parent 1 1
//! expect 0 : 42 3 5 6 7 30 9 2

global int *global target;

int (^const triple)(int) = ^(int x) { return 3 * x; };
void (^const at_program_scope)(void) = ^{ *target = 9; };

void
store_later(global int *where, int value)
{
   TASK(^{ *where = value; });
}

kernel void
parent(global int *out)
{
   int base = 40;
   int (^add)(int) = ^(int x) { return base + x; };
   void (^count)(void) = ^{ atomic_inc(&out[1]); };

   /* A block has the value that a variable had when the block was made. */
   base = 0;
   out[0] = add(2) + base;

   count();
   TASK(count);
   TASK(count);

   store_later(&out[2], 5);
   store_later(&out[3], 6);
   TASK(^{ TASK(^{ store_later(&out[4], 7); }); });
   TASK(^{ out[5] = triple(10); });

   target = &out[6];
   TASK(at_program_scope);

   for (int i = 0; i < 2; i++)
      TASK(^{ atomic_add(&out[7], 2 * i); });
}
