/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel or a block with many enqueues calls a shared copy of that code, in every form. */

//! also unoptimised binary
//! no-spirv O2
//! options -cl-std=CL2.0 -g
//! queue default 262144
//! launch parent 3 3
//! expect 0 x20 : 6
//! expect 32 x20 : 21
//! expect 64 x20 : 39
//! expect 100 : 3 3 60

#define FIVE(form, n) form(n) form(n + 1) form(n + 2) form(n + 3) form(n + 4)
#define TWENTY(form)  FIVE(form, 0) FIVE(form, 5) FIVE(form, 10) FIVE(form, 15)

#define PLAIN(n) ENQUEUE(ndrange_1D(1 + id), ^{ atomic_inc(out + n); });

#define WITH_EVENTS(n)                                                                             \
   TASK(1, &last, &next, ^{ atomic_add(out + 32 + n, wide.s7); });                                 \
   release_event(last);                                                                            \
   last = next;

#define WITH_LOCALS(n)                                                                             \
   ENQUEUE(                                                                                        \
      one,                                                                                         \
      ^(local void *memory) { atomic_add(out + 64 + n, *(volatile local int *)memory = 13); },     \
      4u);

#define NESTED(n) TASK(^{ atomic_inc(out + 102); });

kernel void
parent(global int *out)
{
   const int id = get_global_id(0);
   const long8 wide = (long8)(0, 1, 2, 3, 4, 5, 6, 7 + (id > 2));
   const ndrange_t one = ndrange_1D(1);
   clk_event_t last, next;

   TWENTY(PLAIN)
   TWENTY(WITH_LOCALS)

   /* The event counts the block's own children too. */
   TASK(0, NULL, &last, ^{TWENTY(NESTED)});
   TASK(1, &last, NULL, ^{ atomic_add(out + 101, atomic_or(out + 102, 0) >= 20); });
   TWENTY(WITH_EVENTS)
   release_event(last);

   if (ENQUEUE(ndrange_1D(0), ^{}) == CLK_INVALID_NDRANGE)
      atomic_inc(out + 100);
}
