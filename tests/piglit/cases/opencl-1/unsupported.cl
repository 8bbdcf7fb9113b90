/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What cannot run is a build error in OpenCL C 1.x too. */

//! options -DRECURSION
//! build-fails :20: error: recursion is not supported, and this calls 'fibonacci'

//! options -DUNDEFINED
//! build-fails :27: error: undefined function 'fibonacci'

int fibonacci(int n);

#ifdef RECURSION
int
fibonacci(int n)
{
   return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
#endif

kernel void
compute(global int *out)
{
   out[0] = fibonacci(out[1]);
}
