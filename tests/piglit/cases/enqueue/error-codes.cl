/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each bad enqueue fails: with its own code under -g, and else with the general
 * one. None runs, and none uses up a place in the queue.
 */

//! mistakes refused-enqueue released-event
//! also linked binary
//! no-spirv O0 O2

//! queue default 16384
//! options -cl-std=CL2.0 -g
//! launch bad_queues 1 1
//! expect 0 x2 : -102
//! launch bad_ranges 1 1
//! expect 0 x10 : -160
//! launch bad_waits 1 1
//! expect 0 x7 : -57
//! expect 7 : -5
//! launch bad_locals 1 1
//! expect 0 : -51 -5 -5 -5 -5 128
//! expect 100 : 0 128

//! options -cl-std=CL2.0
//! launch bad_queues 1 1
//! expect 0 x2 : -101
//! launch bad_ranges 1 1
//! expect 0 x10 : -101
//! launch bad_waits 1 1
//! expect 0 x8 : -101
//! launch bad_locals 1 1
//! expect 0 : -101 -101 -101 -101 -101 128
//! expect 100 : 0 256

#define NEVER ^{ out[100] = 1; }

kernel void
bad_queues(global int *out)
{
   const queue_t null = CLK_NULL_QUEUE;
   clk_event_t gate = create_user_event(), marker;

   out[0] = enqueue_kernel(null, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), NEVER);
   out[1] = enqueue_marker(null, 1, &gate, &marker);
   release_event(gate);
}

kernel void
bad_ranges(global int *out)
{
   const size_t flat[] = {4, 0, 4}, huge[] = {1ul << 31, 1ul << 31, 4}, ones[] = {1, 1, 1};
   const size_t cube[] = {16, 16, 16}, wraps[] = {1ul << 32, 1ul << 32, 1};
   ndrange_t ranges[] = {
      ndrange_1D(0),           ndrange_3D(flat),
      ndrange_1D(8, 0),        ndrange_1D(8192, 8192),
      ndrange_3D(cube, cube),  ndrange_3D(huge, ones),
      ndrange_3D(cube, wraps), ndrange_1D(ULONG_MAX - 2, 8, 8),
      ndrange_1D(1),           ndrange_1D(1),
   };

   ranges[8].workDimension = 0;
   ranges[9].workDimension = 4;
   for (int i = 0; i < 10; i++)
      out[i] = ENQUEUE(ranges[i], NEVER);
}

kernel void
bad_waits(global int *out)
{
   const queue_t q = get_default_queue();
   clk_event_t good = create_user_event(), stale = create_user_event(), returned;
   clk_event_t with_null[] = {good, CLK_NULL_EVENT}, many[65], *none = NULL;

   release_event(stale);
   for (int i = 0; i < 65; i++)
      many[i] = good;

   out[0] = TASK(1, none, &returned, NEVER);
   out[1] = TASK(0, &good, &returned, NEVER);
   out[2] = TASK(2, with_null, &returned, NEVER);
   out[3] = TASK(1, &stale, &returned, NEVER);
   out[4] = enqueue_marker(q, 0, none, &returned);
   out[5] = enqueue_marker(q, 0, &good, &returned);
   out[6] = enqueue_marker(q, 2, with_null, &returned);
   out[7] = TASK(65, many, &returned, NEVER);
   release_event(good);
}

kernel void
bad_locals(global int *out)
{
   void (^never)(local void *, local void *) = ^(local void *a, local void *b) { out[100] = 1; };

   out[0] = TASK(never, 4u, 0u);
   out[1] = TASK(never, 4u, 1u << 20);
   out[2] = TASK(never, 40000u, 40000u);
   out[3] = TASK(never, UINT_MAX, 8u);
   out[4] = TASK(never, 4ul, (1ul << 32) + 4);

   out[5] = 0;
   for (int i = 0; i < 128; i++)
      out[5] += TASK(^{ atomic_inc(&out[101]); }) == CLK_SUCCESS;
}
