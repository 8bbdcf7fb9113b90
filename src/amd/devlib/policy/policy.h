/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The headers in this folder are the scheduler's decisions, as plain functions from numbers to
 * numbers. They are C, C++ and OpenCL C at once, so tests/devlib/policy.c runs them on the host.
 */

#pragma once

#include "../abi/types.h"

static inline uint32_t
devenq_lesser(uint32_t a, uint32_t b)
{
   return a < b ? a : b;
}

static inline uint32_t
devenq_greater(uint32_t a, uint32_t b)
{
   return a > b ? a : b;
}

/* Rounds down, and keeps the result from `least` to `most`. */
static inline uint32_t
devenq_round_within(float value, uint32_t least, uint32_t most)
{
   return value < (float)most ? devenq_greater((uint32_t)value, least) : most;
}
