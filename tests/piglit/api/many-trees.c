/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Small trees share submissions. When one of them turns out long and yields, those behind it
 * still run once each, after it.
 */

//! stats submissions <= 100
//! also DEVENQ_BUDGET_US=300 DEVENQ_SAFE_MODE=1

#include "counting.h"

#define TREES 500

int
main(void)
{
   struct counting c = counting_open();
   cl_kernel deep = TEST_KERNEL(c.program, "deep", c.out);
   cl_event gate = create_gate(&c.t), events[TREES];

   for (int i = 0; i < TREES; i++) {
      const cl_int links = i % 200 == 100 ? 200 : 1;

      test_set_arg(deep, 1, links);
      events[i] = launch_after(c.t.queue, deep, i ? NULL : gate);
   }
   open_gate(gate, CL_COMPLETE);
   CHECK_EQ(take_count(&c, c.t.queue), TREES);

   cl_ulong last = 0;
   for (int i = 0; i < TREES; i++) {
      for (cl_profiling_info name = CL_PROFILING_COMMAND_START;
           name <= CL_PROFILING_COMMAND_COMPLETE; name++) {
         const cl_ulong time = TEST_INFO(clGetEventProfilingInfo, events[i], name, cl_ulong);
         CHECK(time >= last);
         last = time;
      }
      CHECK_CL(clReleaseEvent(events[i]));
   }

   CHECK_CL(clReleaseKernel(deep));
   return counting_pass(&c);
}
