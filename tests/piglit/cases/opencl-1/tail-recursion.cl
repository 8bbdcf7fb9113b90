/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The language forbids recursion, but stock Clover runs the kind that can become a loop. */

//! options -cl-std=CL1.2
//! launch compute 4 4
//! expect 0 : 12 1 2 3

int
gcd(int a, int b)
{
   return b ? gcd(b, a % b) : a;
}

kernel void
compute(global int *out)
{
   out[get_global_id(0)] = gcd(12, get_global_id(0));
}
