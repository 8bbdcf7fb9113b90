/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* versionN.bin and its like, with -cl-std=CL2.0. */

global int next;

kernel void
run(global int *out, write_only pipe int p)
{
   queue_t q = get_default_queue();
   clk_event_t first;

   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 0, NULL, &first, ^{
      next = 8;
      write_pipe(p, &next);
   });
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(8), 1, &first, NULL, ^{
      const int i = get_global_id(0);
      out[i] = i * i + next - 8 * get_pipe_num_packets(p);
   });
   release_event(first);
}
