/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The buffer of 1 MiB has room for 7,943 records of 132 bytes. The other calls
 * fail, the context is told, and the next launch has the whole buffer again.
 */

//! no-check as a checked launch takes several submissions, each with a buffer
//! launch flood 8192 256
//! expect 0 : 7943 249
//! notified Kernel 'flood' printed more than the 1 MiB
//! launch after 1 1
//! stdout still here

#define FOUR(text) text text text text
#define ZEROS      0l, 0l, 0l, 0l

kernel void
flood(global int *out)
{
   /* With no precision, a zero prints as nothing. */
   atomic_inc(&out[-printf(FOUR("%.0ld%.0ld%.0ld%.0ld"), ZEROS, ZEROS, ZEROS, ZEROS)]);
}

kernel void
after(global int *out)
{
   printf("still here\n");
}
