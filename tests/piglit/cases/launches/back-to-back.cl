/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Each launch sees what the one before it wrote, with no wait on the host between
 * them. LLVM reads these uniform values through the scalar cache.
 */

//! launch relay 1 1 0 1
//! launch relay 1 1 1 0
//! launch relay 1 1 0 1
//! launch relay 1 1 1 0
//! expect 0 : 4 3

//! queue default 16384
//! launch relay 1 1 0 1
//! launch relay_in_child 1 1 1 0
//! launch relay_in_child 1 1 0 1
//! launch relay 1 1 1 0
//! launch relay 1 1 0 1
//! expect 0 : 8 9

//! also DEVENQ_SAFE_MODE=1 AMDGPU_SIM_SAVE_WAVES=1 AMDGPU_SIM_STALE=all

kernel void
relay(global int *out, int from, int to)
{
   out[to] = out[from] + 1;
}

kernel void
relay_in_child(global int *out, int from, int to)
{
   TASK(^{ out[to] = out[from] + 1; });
}
