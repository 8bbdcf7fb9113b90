/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Steps of a few groups each, whose last wave launches the next. They take one dispatch a step, and
 * go on rightly when a step changes kernel, size or local memory, or needs the scheduler after all.
 */

//! also DEVENQ_DEBUG=norelay DEVENQ_BUDGET_US=100 DEVENQ_SAFE_MODE=1 AMDGPU_SIM_STALE=all
//! no-spirv O2
//! queue default 65536

//! launch steps 1 1 0
//! expect 0 : 60 0
//! expect 1024 x512 : 90

//! clear
//! launch steps 1 1 7
//! expect 0 : 60 8
//! expect 1024 x512 : 90
//! stats dispatches <= 175

void step(global int *out, int number, int period);

/* Every `period` steps there is a side command with an event, which no relay can launch. */
void
go_on(global int *out, int number, int period)
{
   if (get_global_id(0) != 0 || ++out[0] == 60)
      return;

   if (period && number % period == period - 1) {
      clk_event_t event;

      TASK(0, NULL, &event, ^{ atomic_inc(out + 1); });
      release_event(event);
   }
   step(out, number + 1, period);
}

void
step(global int *out, int number, int period)
{
   global int *cells = out + 1024;

   if (number % 2) {
      ENQUEUE(ndrange_1D(512, 64), ^{
         cells[get_global_id(0)] = work_group_reduce_max(cells[get_global_id(0)]) + 2;
         go_on(out, number, period);
      });
      return;
   }

   ENQUEUE(
      ndrange_1D(512, 128),
      ^(local void *memory) {
         local int *last = (local int *)memory + 128 * number;

         last[get_local_id(0)] = cells[get_global_id(0)];
         barrier(CLK_LOCAL_MEM_FENCE);
         cells[get_global_id(0)] = last[127 - get_local_id(0)] + 1;
         go_on(out, number, period);
      },
      512u * (number + 1));
}

kernel void
steps(global int *out, int period)
{
   step(out, 0, period);
}
