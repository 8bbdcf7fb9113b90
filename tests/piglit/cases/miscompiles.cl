/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Integer arithmetic, addresses and branches that LLVM by itself gets wrong on some GPU, or once
 * did. The folder of this name has the other faults of docs/codegen.md.
 */

//! also unoptimised

//! options -cl-std=CL1.2

/* Sets the operands of the next kernel. */
kernel void
put(global int *out, int a, int b, int c, int d)
{
   vstore4((int4)(a, b, c, d), 16, out);
}

/* The compiler must take these operands to differ between work-items. */
#define OPERANDS(type) ((global type *)(out + 64))[get_global_id(0)]

//! launch put 1 1 0x000a64c8 0x7f0a0514 0 0
//! launch differences 1 1
//! expect 0 : 180 95 0 -127  -180 -95 0 127  0x7f005fb4
kernel void
differences(global int *out)
{
   const uchar8 in = OPERANDS(uchar8);
   const int4 x = convert_int4(in.lo), y = convert_int4(in.hi);

   vstore4(x - y, 0, out);
   vstore4(y - x, 1, out);
   out[8] = as_int(abs_diff(in.lo, in.hi));
}

//! launch put 1 1 1 2 -7 0
//! launch or_all_ones 1 1
//! expect 0 : 7 -1
kernel void
or_all_ones(global int *out)
{
   *(global ulong *)out = OPERANDS(ulong) | ~(ulong)OPERANDS(uint4).z;
}

//! launch put 1 1 1 2 0 0
//! launch or_element 1 1
//! expect 0 : 255 -1
kernel void
or_element(global int *out)
{
   *(global int2 *)out = OPERANDS(int2) | (int2)(255, -1);
}

//! launch put 1 1 254 -2 0 0
//! launch saturate_subtraction 1 1
//! launch saturate_addition 1 1
//! expect 0 : 0 -1
kernel void
saturate_subtraction(global int *out)
{
   out[0] = sub_sat(OPERANDS(uint), 0xffffu);
}

kernel void
saturate_addition(global int *out)
{
   out[1] = add_sat(OPERANDS(uint2).y, 1000u);
}

//! launch put 1 1 -128 -1 0x80000000 -2
//! launch narrow_division 1 1
//! expect 0 : 0x80000000 0  128 0 -2
kernel void
narrow_division(global int *out)
{
   const int4 in = OPERANDS(int4);

   *(global long *)out = (long)in.z / in.y;
   out[2] = (char)in.x / (char)in.y;
   out[3] = (uint)(short)in.w / (uint)(short)in.y;
   out[4] = (uint)(short)in.w % (uint)(short)in.y;
}

//! launch put 1 1 0x55800000 0x66000600 9 1
//! launch wide_product 1 1
//! expect 0 : 9 4
kernel void
wide_product(global int *out)
{
   const uint4 in = OPERANDS(uint4);

   *(global ulong *)out = (ulong)(in.x & 0xffffff) * (in.y & 0xffffff) + as_ulong(in.zw);
}

//! launch put 1 1 -1 1 5 6
//! launch carry 1 1
//! expect 0 : 11 0 0
kernel void
carry(global int *out)
{
   const uint4 in = OPERANDS(uint4);
   const uint low = in.z + in.w, carry_in = low < in.z;
   const uint sum = in.x + in.y, high = sum + carry_in;

   vstore3((int3)(low, high, high < sum), 0, out);
}

//! launch wide_carry 1 1 0xf2345679 0x10
//! expect 0 : 10
kernel void
wide_carry(global int *out, uint x, uint y)
{
   out[0] = add_sat((ulong)(y >> 4), x * 0x52eff19d77b56c7ul) & 3 ? 9 : 10;
}

//! launch put 1 1 0x80123456 0x0a0b0c0d 0x80654321 0x01020304
//! launch sign_bytes 1 1
//! expect 0 : 0x0c0dff0d 0x0304ff04
kernel void
sign_bytes(global int *out)
{
   const int4 in = OPERANDS(int4);

   out[0] = (in.x >> 24 & 0xff00) | (in.y & 0xff) | in.y << 16;
   out[1] = (as_char4(in.z).w & 0xff00) | (in.w & 0xff) | in.w << 16;
}

//! launch put 1 1 0 0x3f800000 0 0
//! launch zero_minus 1 1
//! expect 0 : 0 0 0x3f800000
kernel void
zero_minus(global int *out)
{
   const float4 in = OPERANDS(float4);

   out[0] = as_int((0.0f - in.x) * in.y);
   vstore2(as_int2(((float2)(0.0f, in.y) - in.zw) * in.y), 0, out + 1);
}

//! launch count_zeros 1 1 0
//! expect 0 : 64
kernel void
count_zeros(global int *out, int zero)
{
   /* The same in every work-item, but computed by the vector unit. */
   out[0] = clz(as_ulong((double)zero * 3));
}

//! launch equal_bits 1 1 1 2
//! expect 0 : -1 0xffefffff
kernel void
equal_bits(global int *out, int x, int y)
{
   /* These too are uniform, but in vector registers. */
   *(global long *)out = ~(as_long((double)x * 3) ^ as_long((double)y * 3));
}

//! clear
//! launch number 128 64
//! launch masked_id 128 128
//! expect 0 x32 : 1000
//! expect 64 x32 : 1000 1064
kernel void
number(global int *out)
{
   out[256 + get_global_id(0)] = get_global_id(0) & 1;
   out[512 + get_global_id(0)] = 1000 + get_global_id(0);
}

kernel __attribute__((reqd_work_group_size(128, 1, 1))) void
masked_id(global int *restrict out)
{
   const uint id = get_local_id(0);

   out[id] = out[512 + (id & out[256 + id] << 6)];
}

//! launch put 1 1 2 0 3 1
//! launch index_from_same_array 1 1 1 2
//! expect 0 : 1
kernel void
index_from_same_array(global int *out, int cleared, int start)
{
   const int4 in = OPERANDS(int4);
   int next[] = {in.x, in.y, in.z, in.w};

   if (in.x)
      next[cleared] = 0;
   out[0] = next[next[start]];
}

#define PRODUCT(type, shift) ((type)(in.x >> (shift) & 0xff) * (in.y >> (shift) & 0xff))

//! launch put 1 1 0x04030201 0x08070605 5 1
//! launch dot_product 1 1
//! expect 0 : 58 1 14
//! options -cl-std=CL2.0 -DCALL_BUILT_IN
//! launch dot_product 1 1
//! expect 0 : 58 1 14 70
kernel void
dot_product(global int *out)
{
   const uint4 in = OPERANDS(uint4);

   *(global ulong *)out = PRODUCT(ulong, 16) + (PRODUCT(ulong, 24) + as_ulong(in.zw));
   out[2] = PRODUCT(uint, 0) + (PRODUCT(uint, 8) ^ in.z);
#if defined(CALL_BUILT_IN) && __has_builtin(__builtin_amdgcn_udot4)
   out[3] = __builtin_amdgcn_udot4(in.x, in.y, 0, false);
#else
   out[3] = PRODUCT(uint, 0) + PRODUCT(uint, 8) + PRODUCT(uint, 16) + PRODUCT(uint, 24);
#endif
}

//! launch put 1 1 10 20 30 40
//! launch element_by_lane 4 4
//! expect 0 : 10 20 30 40
kernel void
element_by_lane(global int *out)
{
   const int4 vector = *(global int4 *)(out + 64);

   out[get_global_id(0)] = vector[(uint)get_global_id(0)];
}

/* Each of these shifts and masks can become a selection of a part of a register. */

//! launch put 1 1 0x81f28394 0x00010001 0x00008000 0x80000000
//! launch selections 1 1
//! expect 0 : 0x00020080  0x81f3  0xff820000  0xbf800000
kernel void
selections(global int *out)
{
   const int4 in = OPERANDS(int4);
   const ushort low = as_short2(in.z).x >> 8;

   out[0] = low + in.y + (in.y >> 16 << 8) - 1;
   out[1] = ((uint)in.x >> 16) + (in.y & 0xff);
   out[2] = ((in.x >> 24) + in.y) << 16;
   out[3] = as_int(__builtin_fmaxf(as_float(in.w >> 24), in.y - 65538) * 2 + 1);
}

/* The words of a table are numbered, and the indices wrap round. */

//! launch number 256 64
//! launch put 1 1 0x80 0x7f 0 0
//! launch narrow_indices 1 1
//! expect 0 : 1000 1254  1255 1015
kernel void
narrow_indices(global int *out)
{
   const uint4 in = OPERANDS(uint4);
   global const int *middle = out + 640;
   const char lowest = in.x & 0x8e, highest = in.y;

   const int2 a = (int2)(middle[lowest], middle[(char)(lowest - 2)]);
   const int2 b = (int2)(middle[highest], middle[(char)(highest + 16)]);
   vstore4((int4)(a, b), 0, out);
}

//! launch put 1 1 99 0 0 0
//! launch distant_pairs 1 1
//! expect 0 : 1226 1227 1100 1101  1102 1103
kernel void
distant_pairs(global int *out)
{
   global const int2 *pairs = (global const int2 *)(out + 512);
   const ushort i = OPERANDS(uchar) % 50;
   const int2 far = pairs[(ushort)(i + 64)], a = pairs[(ushort)(i + 1)], b = pairs[(ushort)(i + 2)];

   vstore4((int4)(far, a), 0, out);
   vstore2(b, 2, out);
}

/* The scalar unit has no comparison of 64 bits, so the choice and the branch share a mask. */

//! clear
//! launch choice_and_branch 1 1 1 2 10 20
//! expect 0 : 10 0
//! launch choice_and_branch 1 1 2 1 10 20
//! expect 0 : 20 0
kernel void
choice_and_branch(global int *out, int x, int y, int a, int b)
{
   const long first = (long)x << 20, second = (long)y * a << 17;

   out[0] = first < second ? a : b;
   if (first >= second) {
      out[a] = 1;
      out[b] = 2;
   }
}

/* Four paths meet at the store, and only one of them brings an element of the vector. */

//! clear
//! launch put 1 1 10 20 30 40
//! launch element_from_one_path 16 16
//! expect 0 : 0 1 2 20  4 5 6 20  8 9 10 20  20 20 20 20
kernel void
element_from_one_path(global int *out)
{
   const int id = get_global_id(0);
   volatile global int *steps = out + 128;
   const int4 in = ((volatile global int4 *)out)[16 + id / 16];
   int value = id;

   if (((steps[0] = 1, id & 1) && (steps[1] = 1, id & 2)) ||
       ((steps[2] = 1, id & 4) && (steps[3] = 1, id & 8))) {
      steps[4] = 1;
      value = in.y;
   }
   out[id] = value;
   ((global int4 *)out)[64 + id] = in;
}
