/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A decoded instruction. It does not depend on its address, so equal words share one. */

#ifndef SIM_INST_H
#define SIM_INST_H

#include "sim_wave.h"

/* Fields of the MODE register. */
#define SIM_MODE_ROUND      0x00f
#define SIM_MODE_DENORM     0x0f0
#define SIM_MODE_DX10_CLAMP 0x100
#define SIM_MODE_IEEE       0x200

enum sim_type {
   SIM_NONE,
   SIM_U16,
   SIM_I16,
   SIM_F16,
   SIM_B16, /* the bits of a half, left as they are */
   SIM_U32,
   SIM_I32,
   SIM_F32,
   SIM_U64,
   SIM_I64,
   SIM_F64,
};

static inline unsigned
sim_type_bits(enum sim_type type)
{
   return type >= SIM_U64 ? 64 : type >= SIM_U32 ? 32 : 16;
}

/* A scalar operand is the OR of an SGPR and a constant, one of which is zero. */
struct sim_operand {
   uint64_t constant;
   uint16_t reg;
   bool is_vgpr;
   uint8_t type; /* enum sim_type */

   /* The field of the register that is used, if `bits` is not 0. */
   uint8_t shift, bits;
   bool sign_extend;
   bool abs, neg;
   /* Whether the vector ALU has to do more than read it. */
   bool converts;
};

struct sim_lanes;
typedef uint64_t (*sim_kernel)(const struct sim_lanes *lanes);

/* What becomes of the bits of a VGPR beside the field that is written. */
enum sim_rest {
   SIM_REST_ZERO,
   SIM_REST_SIGN,
   SIM_REST_KEEP,
};

struct sim_valu {
   sim_kernel kernel;
   uint8_t num_srcs;
   uint8_t mask_dst;  /* the SGPR for a carry or a comparison, or SIM_SINK */
   uint8_t mask_src;  /* the SGPR of a carry or a selector, or SIM_ZERO */
   uint8_t relations; /* for a comparison, the SIM_RELATION_* in which it holds */
   bool writes_exec;
   bool reverse; /* the kernel takes the first two sources the other way round */

   /* As sim_wave::flush_inputs: the types flushed whatever MODE says, and those never flushed. */
   uint16_t always_flush, never_flush;

   bool clamp;
   float output_scale; /* 0 if there is none */
   uint8_t rest;       /* enum sim_rest */
   bool converts_dst;
};

/* A choice of source lane for each lane. */
struct sim_swizzle {
   int8_t from[SIM_MAX_LANES]; /* negative if there is none */
   uint64_t enabled;
   bool fetch_inactive;
   bool zero_invalid;
};

enum sim_access_kind {
   SIM_LOAD,
   SIM_STORE,
   SIM_ATOMIC,
};

enum sim_atomic {
   SIM_ATOMIC_SWAP,
   SIM_ATOMIC_CMPSWAP,
   SIM_ATOMIC_ADD,
   SIM_ATOMIC_SUB,
   SIM_ATOMIC_RSUB,
   SIM_ATOMIC_CSUB,
   SIM_ATOMIC_COND_SUB,
   SIM_ATOMIC_MIN,
   SIM_ATOMIC_MAX,
   SIM_ATOMIC_AND,
   SIM_ATOMIC_OR,
   SIM_ATOMIC_XOR,
   SIM_ATOMIC_MSKOR,
   SIM_ATOMIC_INC,
   SIM_ATOMIC_DEC,
};

struct sim_access {
   uint8_t kind;   /* enum sim_access_kind */
   uint8_t atomic; /* enum sim_atomic */
   uint8_t size_B;
   bool is_signed, is_float;
   bool returns;

   /* An access of under a dword uses the register from bit `shift`, and keeps the `keep` bits. */
   uint8_t shift;
   uint32_t keep;

   uint16_t dst;     /* register loaded or returned to */
   uint16_t data[2]; /* registers stored, or the operands of an atomic */
   int32_t offset[2];

   /* On GFX12, `glc` stands for any scope wider than the compute unit. */
   bool glc, dlc, has_system_scope;
   bool has_index, has_offset; /* what a buffer access takes from VGPRs */
};

/* An access that converts to or from a descriptor's format. */
struct sim_typed_access {
   struct sim_access access; /* `dst` is the first VGPR of the data, also for a store */
   uint8_t components;       /* DMASK */
   bool has_half_data, has_half_address;

   /* For images. */
   uint8_t address[3]; /* the VGPRs of the coordinates */
   uint8_t type;       /* the SQ_RSRC_IMG_* that it is for, from GFX10 */
   bool has_layers;    /* before that */
};

#define SIM_MAX_OPERANDS 7

struct sim_registers {
   uint8_t first, count;
   bool is_vgpr;
};

/* vmcnt counts samples and other loads in one order, but each kind writes its VGPRs in an order of
 * its own ("Data Dependency Resolution" in the RDNA 3 manual).
 */
enum sim_return_path {
   SIM_RETURN_DIRECT,
   SIM_RETURN_SAMPLER,
   SIM_RETURN_EITHER,
};

struct sim_inst {
   void (*execute)(struct sim_wave *wave, const struct sim_inst *inst);
   uint8_t size_B;
   uint16_t num_vgprs;       /* one past the highest that it names */
   uint16_t simm16;          /* the low half of the first word */
   uint64_t register_filter; /* see sim_wait.c */

   struct sim_operand dst;
   struct sim_operand src[3];
   union {
      struct sim_valu valu;
      struct sim_access access;
      struct sim_typed_access typed;
   };

   const struct sim_swizzle *swizzle;
   /* The other half of a packed or dual instruction. */
   const struct sim_inst *second;
   const char *text;

   /* The registers that must be ready, and those that it loads in the background. */
   struct sim_registers registers[SIM_MAX_OPERANDS], result;
   uint8_t num_registers;
   bool picks_lane;     /* it uses the lane that src[1] names, whatever EXEC is */
   uint8_t return_path; /* enum sim_return_path */
   uint64_t result_filter;
};

static inline uint32_t
sim_read32(const struct sim_wave *wave, const struct sim_operand *operand)
{
   return wave->sgprs[operand->reg] | (uint32_t)operand->constant;
}

static inline uint64_t
sim_read64(const struct sim_wave *wave, const struct sim_operand *operand)
{
   return sim_sgpr_pair(wave, operand->reg) | operand->constant;
}

static inline unsigned
sim_picked_lane(const struct sim_wave *wave, const struct sim_inst *inst)
{
   return sim_read32(wave, &inst->src[1]) & (wave->size - 1);
}

#endif
