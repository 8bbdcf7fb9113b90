/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernels of devenq-check. Those that take a count add it to out[0] if all goes well. */

#define ENQUEUE(...) enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, __VA_ARGS__)

kernel void
plain(global int *out, int count)
{
   atomic_inc(out);
}

kernel void
scratch(global int *out, int count)
{
   const int id = get_global_id(0);
   volatile int values[100];
   int sum = 0;

   for (int i = 0; i < 100; i++)
      values[(i + id) % 100] = id + i;
   for (int i = 0; i < 100; i++)
      sum += values[i] - i;
   if (sum == 100 * id)
      atomic_inc(out);
}

/* A kernel with a loop reads the clock, and so can be cut short. */
kernel void
slow(global int *out, int count)
{
   for (int i = 0; i < count / 256; i++)
      atomic_add(out, i % 2 ? -i : i + 1);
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

/* Children with a barrier take a dispatch for each link. */
kernel void
relay(global int *out, int count)
{
   barrier(CLK_GLOBAL_MEM_FENCE);
   if (get_global_id(0) == 0 && ++out[0] < count)
      ENQUEUE(ndrange_1D(128, 64), ^{ relay(out, count); });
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

kernel void
paint(global int *out, int side, write_only image2d_t image)
{
   const int2 at = {get_global_id(0) % side, get_global_id(0) / side};

   write_imagef(image, at, (float4)(convert_float2(2 * at) / 255, 0, 1));
}

/* Counts the texels at whose corner the filter gives the mean of those that meet there. */
kernel void
sample(global int *out, int side, read_only image2d_t image)
{
   const sampler_t linear = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;
   const int2 at = {get_global_id(0) % side, get_global_id(0) / side};
   const float4 colour = read_imagef(image, linear, convert_float2(at));

   if (all(convert_int2_rte(colour.xy * 255) == max(2 * at - 1, 0)))
      atomic_inc(out);
}

struct node {
   global struct node *next;
   int value;
};

kernel void
follow(global struct node *nodes, int unused)
{
   nodes[get_global_id(0)].next->value *= 2;
}
