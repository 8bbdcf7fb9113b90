/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each launch has about 100 ms of simulated work ready at once, and none may make a job
 * of 80 ms out of it. Every work-item must still run exactly once.
 */

//! also AMDGPU_SIM_TIMEOUT_MS=80 AMDGPU_SIM_STALE=all
//! no-spirv O2
//! queue default 262144

/* A module is for any GPU, so it takes all its steps from GFX11 too. */
//! spirv-cost 150

//! launch long_groups 1 1
//! expect 0 x768 : 1

//! clear
//! launch cheap_at_first 1024 64
//! expect 0 x131072 : 1

//! clear
//! launch cheap_ancestors 1 1
//! expect 0 x32768 : 1

//! clear
//! launch long_links 64 64
//! expect 0 x192 : 1

/* A step takes about 28 ns in a wave of 64. */
void
work(global int *out, int index, int steps)
{
   uint x = index;

   steps = steps * get_max_sub_group_size() / 64;
#if defined(__GFX11__) || defined(__GFX12__)
   steps = steps * 7 / 10; /* its loop has ten instructions, not seven */
#endif
   for (int i = 0; i < steps; i++)
      x = (x ^ x >> 7) * 2654435761u + i;
   out[(1 << 20) + index] = x;
   out[index]++;
}

/* The GPU could hold all twelve at once, so only a small first round helps. */
kernel void
long_groups(global int *out)
{
   ENQUEUE(ndrange_1D(12 * 64, 64), ^{ work(out, get_global_id(0), 300000); });
}

/* What the first groups show is no guide to the rest. The waves of a group must stay
 * together, in each of two dispatches.
 */
kernel void
cheap_at_first(global int *out)
{
   const int id = get_global_id(0), steps = id < 128 ? 1 : 2000;

   if (id % 2) {
      ENQUEUE(ndrange_1D(128, 64), ^{ work(out, 128 * id + get_global_id(0), steps); });
      return;
   }

   ENQUEUE(
      ndrange_1D(128, 128),
      ^(local void *memory) {
         local int *ids = memory;

         ids[get_local_id(0)] = 128 * id + get_local_id(0);
         barrier(CLK_LOCAL_MEM_FENCE);
         work(out, ids[127 - get_local_id(0)], steps);
      },
      512u);
}

void
descend(global int *out, int node)
{
   const int child = 2 * node + get_local_id(0);

   if (node >= 512)
      work(out, 64 * (node - 512) + get_local_id(0), 7000);
   else if (get_local_id(0) < 2)
      ENQUEUE(ndrange_1D(64, 64), ^{ descend(out, child); });
}

/* Only the leaves are slow, and they are the same block as their ancestors. */
kernel void
cheap_ancestors(global int *out)
{
   ENQUEUE(ndrange_1D(64, 64), ^{ descend(out, 1); });
}

/* Each of these three groups fits in a job, but no two of them do. */
void
link(global int *out, int number)
{
   work(out, 64 * number + get_local_id(0), 1650000);

   if (get_local_id(0) == 0 && number < 2)
      ENQUEUE(ndrange_1D(64, 64), ^{ link(out, number + 1); });
}

kernel void
long_links(global int *out)
{
   link(out, 0);
}
