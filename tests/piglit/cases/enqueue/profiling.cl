/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A command's times, asked for before and after it completes. Its children count
 * towards the second time only.
 */

//! queue default 16384
//! launch parent 1 1
//! launch judge 1 1
//! expect 0 : 1 1 1

void
linger(global int *out, int generations)
{
   atomic_inc(&out[32]);
   if (generations)
      TASK(^{ linger(out, generations - 1); });
}

kernel void
parent(global int *out)
{
   global ulong *times = (global ulong *)(out + 16);
   clk_event_t early, late;

   TASK(0, NULL, &early, ^{ linger(out, 10); });
   capture_event_profiling_info(early, CLK_PROFILING_COMMAND_EXEC_TIME, times);
   release_event(early);

   TASK(0, NULL, &late, ^{ linger(out, 10); });
   TASK(1, &late, NULL, ^{
      capture_event_profiling_info(late, CLK_PROFILING_COMMAND_EXEC_TIME, times + 2);
      release_event(late);
   });
}

kernel void
judge(global int *out)
{
   global ulong *times = (global ulong *)(out + 16);

   out[0] = 0 < times[0] && times[0] < times[1];
   out[1] = 0 < times[2] && times[2] < times[3];
   out[2] = times[1] < 1000000000000 && times[3] < 1000000000000;
}
