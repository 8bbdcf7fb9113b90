/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* cl_amd_media_ops and cl_amd_media_ops2. Most are one instruction. */

#include "builtin.h"
#include "target/target.h"

/* Clang refuses these built-ins unless it knows the chip, but every one of ours has them. */
uint lerp(uint, uint, uint) __asm("llvm.amdgcn.lerp");
uint sad_u8(uint, uint, uint) __asm("llvm.amdgcn.sad.u8");
uint sad_hi_u8(uint, uint, uint) __asm("llvm.amdgcn.sad.hi.u8");
uint msad_u8(uint, uint, uint) __asm("llvm.amdgcn.msad.u8");
uint sad_u16(uint, uint, uint) __asm("llvm.amdgcn.sad.u16");

#define VECTOR_1(N, Result, name, A) BY_ELEMENT(N, Result, name, (A##N a), (a[i]))
#define VECTOR_2(N, T, name)         BY_ELEMENT(N, T, name, (T##N a, T##N b), (a[i], b[i]))
#define VECTOR_3(N, A, name, B, C)                                                                 \
   BY_ELEMENT(N, A, name, (A##N a, B##N b, C##N c), (a[i], b[i], c[i]))

#define TERNARY(A, name, B, C, expression)                                                         \
   A OVERLOAD name(A a, B b, C c)                                                                  \
   {                                                                                               \
      return expression;                                                                           \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_3, A, name, B, C)
#define OF_WORDS(name, expression) TERNARY(uint, name, uint, uint, expression)

OF_WORDS(amd_bitalign, __builtin_amdgcn_alignbit(a, b, c))
OF_WORDS(amd_bytealign, __builtin_amdgcn_alignbyte(a, b, c & 3))
OF_WORDS(amd_lerp, lerp(a, b, c))
OF_WORDS(amd_sad, sad_u8(a, b, c))
OF_WORDS(amd_sadhi, sad_hi_u8(a, b, c))
OF_WORDS(amd_msad, msad_u8(a, b, c))
OF_WORDS(amd_sadw, sad_u16(a, b, c))
OF_WORDS(amd_sadd, devenq_max(a, b) - devenq_min(a, b) + c)
OF_WORDS(amd_bfe, __builtin_amdgcn_ubfe(a, b & 31, c & 31))
TERNARY(int, amd_bfe, uint, uint, __builtin_amdgcn_sbfe(a, b & 31, c & 31))

/* Compares `b` with the four words that start at the first four bytes of `a`. */
static ulong
sliding_sad(ulong a, uint b, ulong c, bool is_masked)
{
   ushort4 sums = as_ushort4(c);

#pragma unroll
   for (uint i = 0; i < 4; i++) {
      const uint word = a >> 8 * i;
      sums[i] = is_masked ? amd_msad(word, b, (uint)sums[i]) : amd_sad(word, b, (uint)sums[i]);
   }
   return as_ulong(sums);
}
TERNARY(ulong, amd_qsad, uint, ulong, sliding_sad(a, b, c, false))
TERNARY(ulong, amd_mqsad, uint, ulong, sliding_sad(a, b, c, true))

#define ORDERINGS(T)                                                                               \
   TERNARY(T, amd_min3, T, T, devenq_min(devenq_min(a, b), c))                                     \
   TERNARY(T, amd_max3, T, T, devenq_max(devenq_max(a, b), c))                                     \
   TERNARY(T, amd_median3, T, T, devenq_max(devenq_min(a, b), devenq_min(devenq_max(a, b), c)))
ORDERINGS(int)
ORDERINGS(uint)
ORDERINGS(float)

#define UNPACK_BYTE(byte)                                                                          \
   float OVERLOAD amd_unpack##byte(uint a)                                                         \
   {                                                                                               \
      return as_uchar4(a).s##byte;                                                                 \
   }                                                                                               \
   EACH_VECTOR_WIDTH(VECTOR_1, float, amd_unpack##byte, uint)
UNPACK_BYTE(0)
UNPACK_BYTE(1)
UNPACK_BYTE(2)
UNPACK_BYTE(3)

uint OVERLOAD
amd_bfm(uint width, uint offset)
{
   return ((1u << width) - 1) << offset;
}
EACH_VECTOR_WIDTH(VECTOR_2, uint, amd_bfm)

uint OVERLOAD
amd_sad4(uint4 a, uint4 b, uint c)
{
   return amd_sad(a.w, b.w, amd_sad(a.z, b.z, amd_sad(a.y, b.y, amd_sad(a.x, b.x, c))));
}

/* AMD's own library uses this instruction, so programs expect its saturation. */
uint OVERLOAD
amd_pack(float4 v)
{
   uint word = 0;

#pragma unroll
   for (uint i = 0; i < 4; i++)
      word = __builtin_amdgcn_cvt_pk_u8_f32(v[i], i, word);
   return word;
}
