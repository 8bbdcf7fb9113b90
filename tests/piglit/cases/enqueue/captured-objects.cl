/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Children use the pipes, queues and events that they captured. */

//! also unoptimised

//! queue default 16384
//! queue other 16384
//! pipe p 4 100
//! launch produce 4 4 p other
//! expect 100 x4 : 1
//! launch consume 1 1 p
//! expect 0 x100 : 1

kernel void
produce(global int *out, write_only pipe int p, queue_t other)
{
   const int id = get_global_id(0);
   const clk_event_t gate = create_user_event();

   TASK(1, &gate, NULL, ^{ out[100 + id] = out[200 + id]; });
   TASK(^{
      enqueue_kernel(other, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(25), ^{
         int value = 25 * id + get_global_id(0);
         write_pipe(p, &value);
      });
      out[200 + id] = is_valid_event(gate);
      set_user_event_status(gate, CL_COMPLETE);
      release_event(gate);
   });
}

kernel void
consume(global int *out, read_only pipe int p)
{
   ENQUEUE(ndrange_1D(100, 30), ^{
      reserve_id_t id = work_group_reserve_read_pipe(p, get_local_size(0));
      int value;

      if (read_pipe(p, id, get_local_id(0), &value) == 0)
         out[value]++;
      work_group_commit_read_pipe(p, id);
   });
}
