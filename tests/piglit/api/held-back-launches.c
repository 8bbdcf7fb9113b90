/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Launches that were held back behind a tree share submissions. */

//! stats submissions <= 25

#include "counting.h"

int
main(void)
{
   struct counting c = counting_open();
   cl_event gate = create_gate(&c.t);

   CHECK_CL(clReleaseEvent(launch_after(c.other, c.tree, gate)));
   for (int i = 0; i < 500; i++)
      CHECK_CL(clReleaseEvent(launch_after(c.other, c.count, NULL)));
   open_gate(gate, CL_COMPLETE);

   CHECK_EQ(take_count(&c, c.other), 501);
   return counting_pass(&c);
}
