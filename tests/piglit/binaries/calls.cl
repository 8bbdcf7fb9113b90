/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Two units that call each other with everything that clang 19 named or passed in another way
 * than later versions do. fe2ad26-caller.bin has -DCALLER and fe2ad26-callee.bin has -DCALLEE, both
 * with -cl-std=CL2.0. fe2ad26-whole.bin is an executable of both, whose machine code is wrong.
 */

struct pair {
   short low, high;
};

struct table {
   int values[40];
};

union padded {
   struct {
      long wide;
      short narrow;
   } parts;
   int3 vector;
};

union padded doubled(int unused, union padded value);
__attribute__((overloadable)) void add_to(int *to, int *from, const int *again, int2 *pair,
                                          int2 *other);
kernel void fill(global int *out, struct pair pair, struct table table);

#ifdef CALLEE
union padded
doubled(int unused, union padded value)
{
   value.parts.wide *= 2;
   value.parts.narrow *= 2;
   return value;
}

__attribute__((overloadable)) void
add_to(int *to, int *from, const int *again, int2 *pair, int2 *other)
{
   *to += *from + *again + pair->x + other->y;
}

kernel void
fill(global int *out, struct pair pair, struct table table)
{
   for (int i = pair.low; i < pair.high; i++)
      out[i] = table.values[i + 30];
}
#endif

#ifdef CALLER
kernel void
run(global int *out)
{
   struct table table;
   for (int i = 0; i < 4; i++)
      table.values[i + 30] = i * i;
   fill(out, (struct pair){0, 4}, table);

   int three = 3;
   const union padded twice = doubled(0, (union padded){{2, 3}});
   int2 pair = {twice.parts.wide, twice.parts.narrow};
   add_to(out + 4, &three, &three, &pair, &pair);

   int expected = 0;
   atomic_compare_exchange_strong((atomic_int *)(out + 5), &expected, 25);

   float2 whole;
   fract((float2)(36.5f), (float2 *)&whole);
   out[6] = (int)whole.y * __builtin_amdgcn_workgroup_size_x();

   queue_t q = get_default_queue();
   clk_event_t first, marker;
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 0, NULL, &first, ^{ out[7] = 7; });
   enqueue_marker(q, 1, &first, &marker);
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &marker, NULL, ^{ out[7] *= 7; });
   release_event(first);
   release_event(marker);
}
#endif
