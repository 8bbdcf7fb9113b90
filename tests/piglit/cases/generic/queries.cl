/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Casts, comparisons and the address space built-ins, on pointers whose space
 * the compiler knows and on those that it does not. The first local and the
 * first private variable lie at address 0, and are not null.
 */

//! also unoptimised

//! launch known 1 1
//! expect 0 : 12 21 42 0
//! clear
//! launch unknown 4 4
//! expect 0 : 12 21 42 0
//! clear
//! launch comparisons 4 4
//! expect 0 : 1 2 4 8
//! expect 4 : 3 3 3 0
//! clear
//! launch nulls 2 2
//! expect 0 : 7 0

/* Whether it is private, local or global as 40, 20 or 10, plus its fence. */
static int
describe(int *p)
{
   const int space = (to_private(p) ? 40 : 0) + (to_local(p) ? 20 : 0) + (to_global(p) ? 10 : 0);
   return p ? space + get_fence(p) : space;
}

kernel void
known(global int *out)
{
   local int shared;
   int own;

   out[0] = describe(out);
   out[1] = describe(&shared);
   out[2] = describe(&own);
   out[3] = describe(NULL);
}

kernel void
unknown(global int *out)
{
   local int shared;
   int own;
   int *volatile pointers[] = {out, &shared, &own, NULL};

   out[get_local_id(0)] = describe(pointers[get_local_id(0)]);
}

kernel void
comparisons(global int *out)
{
   local int shared[4];
   int own[4];
   int *volatile pointers[] = {out, shared, own, NULL};
   int *p = pointers[get_local_id(0)];

   out[get_local_id(0)] = (p == out) | (p == shared) << 1 | (p == own) << 2 | !p << 3;
   if (p) {
      int *volatile before = p - 1, *volatile last = (int *)((uintptr_t)p + 12);
      out[4 + get_local_id(0)] = before + 1 == p && last > p ? last - p : -1;
   }
}

kernel void
nulls(global int *out)
{
   local int shared;
   int own;
   local int *volatile narrow_local = get_local_id(0) ? &shared : NULL;
   __private int *volatile narrow_private = get_local_id(0) ? &own : NULL;
   int *volatile a = narrow_local, *volatile b = narrow_private;

   out[get_local_id(0)] = !a | !b << 1 | ((local int *)a == NULL) << 2;
}
