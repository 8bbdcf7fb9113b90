/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The vector ALU.
 *
 * An operation is a kernel: a loop over 32-bit or 64-bit lanes that the C compiler vectorises.
 * All else is done around it by sim_valu.c. That widens 16-bit sources and narrows the result,
 * so one kernel serves v_min_f32, v_min_f16 and v_pk_min_f16.
 */

#ifndef SIM_VALU_H
#define SIM_VALU_H

#include "util/u_math.h"

#include "sim_bits.h"
#include "sim_inst.h"

/* Lanes are done in chunks, from the first chunk with an active lane to the last. */
#define SIM_CHUNK 8

/* The upper half of a 64-bit value is SIM_MAX_LANES further on, as in the register file. */
struct sim_lanes {
   const uint32_t *src[3];
   /* ANDed with a chunk's first lane: 0 for a scalar, of which there is just one chunk. */
   unsigned src_mask[3];
   uint32_t *dst;
   uint64_t exec;
   /* A lane mask as input, or the relations of a comparison. */
   uint64_t control;
   unsigned begin, end;
   bool ieee;
};

enum sim_relation {
   SIM_RELATION_LESS = 1 << 0,
   SIM_RELATION_EQUAL = 1 << 1,
   SIM_RELATION_GREATER = 1 << 2,
   SIM_RELATION_UNORDERED = 1 << 3,
};

enum sim_valu_flags {
   SIM_MASK_OUT = 1 << 0,   /* the second operand is a lane mask that is written */
   SIM_MASK_IN = 1 << 1,    /* a lane mask follows the sources, or else VCC is read */
   SIM_ACCUMULATE = 1 << 2, /* the destination is the third source */
   SIM_REVERSE = 1 << 3,    /* the kernel takes the first two sources the other way round */
   SIM_FLUSHES = 1 << 4,    /* single-precision denormals are always flushed */
   SIM_NO_FLUSH = 1 << 5,   /* denormal inputs never are */
   SIM_KEEPS_HIGH = 1 << 6, /* a 16-bit result leaves the upper half alone on GFX9 too */
   SIM_REPEATS = 1 << 7,    /* an inline constant fills both halves of the first two sources */
};

struct sim_valu_op {
   const char *names; /* without "v_" */
   sim_kernel kernel;
   uint8_t dst, src[3]; /* enum sim_type */
   unsigned flags;
   /* For integer results, the kernel to use with "clamp" where narrowing cannot do that. */
   sim_kernel saturating;
};

#define SIM_OP(names, kernel, D, A, B, C, flags)                                                   \
   {names, kernel, SIM_##D, {SIM_##A, SIM_##B, SIM_##C}, flags, NULL}
#define SIM_SATURATING_OP(names, kernel, D, A, B, C, flags, saturating)                            \
   {names, kernel, SIM_##D, {SIM_##A, SIM_##B, SIM_##C}, flags, saturating}

/* Each ends with a row of zeros. */
extern const struct sim_valu_op sim_valu_integer_ops[];
extern const struct sim_valu_op sim_valu_float_ops[];
extern const struct sim_valu_op sim_valu_compare_ops[];

void sim_valu_execute(struct sim_wave *wave, const struct sim_inst *inst);
void sim_valu_execute_scalar(struct sim_wave *wave, const struct sim_inst *inst);

/* Applies a swizzle to a register. Returns the lanes of `exec` that are left to be written. */
uint64_t sim_swizzle_lanes(const struct sim_swizzle *swizzle, uint64_t exec, const uint32_t *src,
                           uint32_t *dst);

static const uint32_t sim_chunk_bit[SIM_CHUNK] = {1, 2, 4, 8, 16, 32, 64, 128};

#define SIM_LOAD_NONE(p) 0
#define SIM_LOAD_U32(p)  (*(p))
#define SIM_LOAD_I32(p)  ((int32_t)*(p))
#define SIM_LOAD_F32(p)  uif(*(p))
#define SIM_LOAD_U64(p)  (*(p) | (uint64_t)(p)[SIM_MAX_LANES] << 32)
#define SIM_LOAD_I64(p)  ((int64_t)SIM_LOAD_U64(p))
#define SIM_LOAD_F64(p)  uid(SIM_LOAD_U64(p))

#define SIM_BITS_NONE(value) (value)
#define SIM_BITS_U32(value)  (value)
#define SIM_BITS_I32(value)  ((uint32_t)(value))
#define SIM_BITS_F32(value)  fui(value)
#define SIM_BITS_U64(value)  (value)
#define SIM_BITS_I64(value)  ((uint64_t)(value))
#define SIM_BITS_F64(value)  dui(value)

#define SIM_IN_QUAD(src, n) uif((src)[(j & ~3) + (n)])

/* A loop that is unrolled early is not vectorised. */
#define SIM_FOREACH_IN_CHUNK(j) _Pragma("GCC unroll 1") for (unsigned j = 0; j < SIM_CHUNK; j++)

static ALWAYS_INLINE void
sim_store_chunk(uint32_t *restrict dst, const uint32_t *restrict values, uint32_t active)
{
   SIM_FOREACH_IN_CHUNK (j) {
      const uint32_t mask = active & sim_chunk_bit[j] ? UINT32_MAX : 0;
      dst[j] = (values[j] & mask) | (dst[j] & ~mask);
   }
}

/* Defines a kernel whose result, of type D, is an expression of the sources a, b and c. It may
 * also use `lane`, `ieee`, `control` and this lane's bit of it, `in`. It may set `out`, its bit
 * in the lane mask that the kernel returns. SIM_IN_QUAD reads a float from a neighbouring lane.
 */
#define SIM_KERNEL(name, D, A, B, C, expression)                                                   \
   SIM_VECTORIZED static uint64_t name(const struct sim_lanes *restrict lanes)                     \
   {                                                                                               \
      UNUSED const uint32_t control = lanes->control, ieee = lanes->ieee;                          \
      uint64_t mask = 0;                                                                           \
                                                                                                   \
      for (unsigned i = lanes->begin; i < lanes->end; i += SIM_CHUNK) {                            \
         UNUSED const uint32_t *src0 = lanes->src[0] + (i & lanes->src_mask[0]);                   \
         UNUSED const uint32_t *src1 = lanes->src[1] + (i & lanes->src_mask[1]);                   \
         UNUSED const uint32_t *src2 = lanes->src[2] + (i & lanes->src_mask[2]);                   \
         const uint32_t chunk_in = lanes->control >> i;                                            \
         uint32_t low[SIM_CHUNK], high[SIM_CHUNK], chunk_out = 0;                                  \
                                                                                                   \
         SIM_FOREACH_IN_CHUNK (j) {                                                                \
            UNUSED const sim_##A a = SIM_LOAD_##A(src0 + j);                                       \
            UNUSED const sim_##B b = SIM_LOAD_##B(src1 + j);                                       \
            UNUSED const sim_##C c = SIM_LOAD_##C(src2 + j);                                       \
            UNUSED const uint32_t lane = i + j, in = (chunk_in & sim_chunk_bit[j]) != 0;           \
            uint32_t out = 0;                                                                      \
            const sim_##D result = expression;                                                     \
            const uint64_t bits = SIM_BITS_##D(result);                                            \
            low[j] = bits;                                                                         \
            high[j] = bits >> 32;                                                                  \
            chunk_out |= -out & sim_chunk_bit[j];                                                  \
         }                                                                                         \
                                                                                                   \
         if (SIM_##D != SIM_NONE)                                                                  \
            sim_store_chunk(lanes->dst + i, low, lanes->exec >> i);                                \
         if (sizeof(sim_##D) == 8)                                                                 \
            sim_store_chunk(lanes->dst + SIM_MAX_LANES + i, high, lanes->exec >> i);               \
         mask |= (uint64_t)chunk_out << i;                                                         \
      }                                                                                            \
      return mask;                                                                                 \
   }

#endif
