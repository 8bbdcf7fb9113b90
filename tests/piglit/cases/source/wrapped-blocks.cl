/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A block may be in parentheses or behind a cast, wherever it is named. */

//! also unoptimised
//! no-spirv O0 O2
//! queue default 16384
//! launch parent 1 1
//! expect 0 : 1 20 300 4000 5 6 7 1 1 9

typedef void (^task)(void);

#define SPAWN(work) ENQUEUE(ndrange_1D(1), (work))

kernel void
parent(global int *out)
{
   task named = ^{ out[0] = 1; }, wrapped = ((^{ out[2] = 300; }));
   task copy = (task)(named);
   int (^twice)(int) = (^(int x) { return 2 * x; });

   SPAWN(copy);
   SPAWN(^{ out[1] = 20; });
   SPAWN(wrapped);
   SPAWN((task) ^ { out[3] = 4000; });
   SPAWN(^{ SPAWN(^{ out[4] = 5; }); });
   TASK((^(local void *scratch) { out[5] = 6; }), 4u);

   out[6] = (twice)(3) + 1;
   out[7] = get_kernel_work_group_size((named)) == 1024;
   out[8] = get_kernel_sub_group_count_for_ndrange(ndrange_1D(1), ((task)wrapped));
   out[9] = (^{ return 9; })();
}
