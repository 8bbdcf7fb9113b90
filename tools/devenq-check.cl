/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels of devenq-check. Each adds `count` to out[0] if all goes well. */

#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, __VA_ARGS__)

kernel void
plain(global int *out, int count)
{
   atomic_inc(out);
}

kernel void
fan_out(global int *out, int count)
{
   ENQUEUE(ndrange_1D(64), ^{
      if (get_global_id(0) == 63)
         atomic_inc(out);
   });
}

kernel void
chain(global int *out, int count)
{
   out[0]++;
   if (count > 1) {
      ENQUEUE(ndrange_1D(1), ^{ chain(out, count - 1); });
   }
}

kernel void
events(global int *out, int count)
{
   clk_event_t last = create_user_event();

   set_user_event_status(last, CL_COMPLETE);
   for (int i = 0; i < count; i++) {
      clk_event_t next;
      ENQUEUE(ndrange_1D(1), 1, &last, &next, ^{ out[0] += out[0] == i; });
      release_event(last);
      last = next;
   }
   release_event(last);
}

kernel void
memories(global int *out, int count)
{
   ENQUEUE(
      ndrange_1D(256, 256),
      ^(local void *shared) {
         const int id = get_local_id(0);
         volatile int in_scratch[256];

         in_scratch[id] = id;
         ((local int *)shared)[id] = in_scratch[id];
         barrier(CLK_LOCAL_MEM_FENCE);
         if (id == 0 && ((local int *)shared)[255] == 255)
            atomic_inc(out);
      },
      1024u);
}

kernel void
fill(global int *out, int count, write_only pipe int p)
{
   const int packet = get_global_id(0);
   write_pipe(p, &packet);
}

kernel void
drain(global int *out, int count, read_only pipe int p)
{
   int packet = -1;

   read_pipe(p, &packet);
   const int good = work_group_reduce_add(packet >= 0 && packet < count);
   if (get_local_id(0) == 0)
      atomic_add(out, good);
}
