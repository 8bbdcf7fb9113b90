/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Bit operations that the scalar and the vector ALU share. */

#ifndef SIM_BITS_H
#define SIM_BITS_H

#include <stdint.h>

typedef uint32_t sim_U32;
typedef int32_t sim_I32;
typedef float sim_F32;
typedef uint64_t sim_U64;
typedef int64_t sim_I64;
typedef double sim_F64;
typedef uint32_t sim_NONE;

/* The searches give -1 when there is nothing to find. */
static inline uint32_t
sim_lowest_one(uint64_t value)
{
   return value ? __builtin_ctzll(value) : -1;
}

static inline uint32_t
sim_leading_zeros(uint64_t value, unsigned bits)
{
   return value ? __builtin_clzll(value) - (64 - bits) : UINT32_MAX;
}

static inline uint32_t
sim_leading_signs(int64_t value, unsigned bits)
{
   return sim_leading_zeros(value < 0 ? ~value : value, bits);
}

#endif
