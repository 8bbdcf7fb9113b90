/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* ROUND and ROUND_rte to ROUND_rtn, which make a half of a float or a double. */

#pragma once

#include "builtin.h"

/* The conversion rounds to nearest. Where that went the wrong way, the right
 * half is its neighbour, and a magnitude's bits count up from zero to infinity.
 */
#define ROUND_DIRECTED(T)                                                                          \
   static half OVERLOAD round_directed(T x, bool away_from_zero)                                   \
   {                                                                                               \
      const half nearest = x;                                                                      \
      const T got = __builtin_elementwise_abs((T)nearest), wanted = __builtin_elementwise_abs(x);  \
      const int step = away_from_zero ? got < wanted : -(got > wanted);                            \
      return as_half((ushort)(as_ushort(nearest) + step));                                         \
   }
EACH_FLOAT(ROUND_DIRECTED)

#define ROUND(x)     (half)(x)
#define ROUND_rte(x) (half)(x)
#define ROUND_rtz(x) round_directed(x, false)
#define ROUND_rtp(x) round_directed(x, x > 0)
#define ROUND_rtn(x) round_directed(x, x < 0)
