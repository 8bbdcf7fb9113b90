/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Captures of every alignment, 1 KiB of them, and each work-item's own. */

//! also unoptimised binary

//! queue default 65536
//! launch mixed 70 70
//! expect 0 x70 : 1 2 3 4 5 6 7 8 9
//! clear
//! launch kibibyte 3 3
//! expect 0 : 0..761

struct padded {
   char first;
   double wide;
   short last[3];
};

constant int table[] = {0, 9};

kernel void
mixed(global int *out)
{
   const int id = get_global_id(0);
   const char c = id + 1;
   const struct padded s = {id + 2, id + 3, {0, 0, id + 4}};
   const uchar3 bytes = (uchar3)(0, 0, id + 5);
   const double16 wide = id + 6;
   const bool odd = id & 1;
   const float4 floats = id + 8;
   constant int *nine = &table[id >= 0];

   TASK(^{
      global int *row = out + 9 * id;

      row[0] = c - id;
      row[1] = s.first - id;
      row[2] = s.wide - id;
      row[3] = s.last[2] - id;
      row[4] = bytes.z - id;
      row[5] = wide.sd - id;
      row[6] = 7 + odd - id % 2;
      row[7] = floats.w - id;
      row[8] = *nine;
   });
}

kernel void
kibibyte(global int *out)
{
   global int *row = out + 254 * get_global_id(0);
   struct {
      int values[254];
   } all;

   for (int i = 0; i < 254; i++)
      all.values[i] = row - out + i;
   ENQUEUE(ndrange_1D(254), ^{ row[get_global_id(0)] = all.values[get_global_id(0)]; });
}
