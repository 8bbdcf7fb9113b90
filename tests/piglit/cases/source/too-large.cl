/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sizes are checked before anything cuts them to 32 bits, and each error has a line. */

//! options -DSPACE=local -DSIZE=(1ul<<32)+16
//! build-fails :42: error: variable 'array.bytes' takes 4294967312 bytes
//! options -DSPACE=private -DSIZE=(1ul<<32)+16
//! build-fails error: a private variable takes 4294967312 bytes
//! options -DSPACE=local -DSIZE=65537
//! build-fails :38: error: local memory (65537) exceeds limit (65536) in function 'array'
//! options -DSPACE=private -DSIZE=3000000
//! build-fails :38: error: stack frame size

//! options -DCONSTANT
//! build-fails :50: error: variable 'table' takes 8589934592 bytes

//! options -cl-std=CL2.0 -DCAPTURE=1ul<<32
//! build-fails error: a private variable takes 4294967296 bytes
//! options -cl-std=CL2.0 -DIN_BLOCK
//! build-fails :63: error: stack frame size
//! build-fails in this block

//! options -DARGUMENT=65536
//! build-fails :72: error: the arguments of 'by_value' take 65544 bytes, and the limit is 4096
//! options -DARGUMENT=(1ul<<32)
//! build-fails takes 4294967296 bytes

#define BYTES(size)                                                                                \
   struct bytes {                                                                                  \
      char bytes[size];                                                                            \
   }

#if defined(SPACE)
kernel void
array(global int *out)
{
   volatile SPACE char bytes[SIZE];

   out[0] = bytes[out[1]];
}
#elif defined(CONSTANT)
constant char table[1ul << 33] = {1};

kernel void
look_up(global int *out)
{
   out[0] = table[out[1]];
}
#elif defined(CAPTURE)
kernel void
capture(global int *out)
{
   BYTES(CAPTURE) large;
   TASK(^{ out[0] = large.bytes[out[1]]; });
}
#elif defined(IN_BLOCK)
kernel void
parent(global int *out)
{
   TASK(^{
      volatile char bytes[3000000];
      out[0] = bytes[out[1]];
   });
}
#elif defined(ARGUMENT)
BYTES(ARGUMENT);

kernel void
by_value(global int *out, struct bytes large)
{
   out[0] = large.bytes[out[1]];
}
#endif
