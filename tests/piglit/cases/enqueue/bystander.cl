/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel that does not enqueue runs without a device queue or a scheduler,
 * though it shares its program and an unoptimised helper with one that does.
 */

//! also unoptimised

//! options -cl-std=CL2.0 -cl-opt-disable
//! launch bystander 48 16
//! queue default 16384
//! launch bystander 48 16
//! launch bystander 48 16
//! launch bystander 48 16
//! expect 0 x48 : 12

/* One for each launch. The driver may copy the buffer with two of its own. */
//! stats dispatches <= 6

void
add_to(int *sum, int value)
{
   *sum += value;
}

kernel void
bystander(global int *out)
{
   int three = 1;

   add_to(&three, 2);
   add_to(&out[get_global_id(0)], three);
}

kernel void
parent(global int *out)
{
   TASK(^{ add_to(out, 1); });
}
