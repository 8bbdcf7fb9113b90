/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* GFX12 tells a group only 16 bits of its ids in y and z. Each work-item must still run once, also
 * in a narrow last group beyond those bits.
 */

//! also unoptimised

//! launch count 1x66000 1x1
//! expect 0 x66000 : 1
//! expect 66000 : 0

//! clear
//! launch count 1x2x66000 1x2x1
//! expect 0 x132000 : 1
//! expect 132000 : 0

//! clear
//! launch count 1x131075x2 1x2x1
//! expect 0 x262150 : 1
//! expect 262150 : 0

kernel void
count(global int *out)
{
   out[get_global_linear_id()]++;
}
