/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An argument or a size that each lane picks for itself is read with a global load,
 * which needs all 64 bits of its address. Scalar loads make do with 48.
 */

//! launch pick_byte 4 4 0x04030201
//! expect 0 : 1..4
//! launch unaligned 1 1 0x07060504
//! expect 0 : 4 0x0605 7
//! launch pick_size 4x6x10 4x3x2
//! expect 0 : 4 3 2 4 6 10

//! options -cl-std=CL1.2
//! clear
//! launch pick_byte 4 4 0x04030201
//! expect 0 : 1..4
//! launch unaligned 1 1 0x07060504
//! expect 0 : 4 0x0605 7
//! launch pick_size 4x6x10 4x3x2
//! expect 0 : 4 3 2 4 6 10

struct bytes {
   uchar each[4];
};

struct __attribute__((packed)) packed {
   uchar first;
   short middle;
   uchar last;
};

kernel void
pick_byte(global int *out, struct bytes bytes)
{
   out[get_global_id(0)] = bytes.each[get_global_id(0)];
}

kernel void
unaligned(global int *out, struct packed packed)
{
   out[0] = packed.first;
   out[1] = packed.middle;
   out[2] = packed.last;
}

kernel void
pick_size(global int *out)
{
   const uint dim = get_global_id(0);

   if (dim < 3 && !get_global_id(1) && !get_global_id(2)) {
      out[dim] = get_local_size(dim);
      out[3 + dim] = get_global_size(dim);
   }
}
