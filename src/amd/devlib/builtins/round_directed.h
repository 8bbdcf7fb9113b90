/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Directed rounding to a narrower floating-point type. */

#pragma once

#include "builtin.h"

/* Whether a mode rounds x's magnitude up. */
#define AWAY_rtz(x) false
#define AWAY_rtp(x) (x > 0)
#define AWAY_rtn(x) (x < 0)

/* The conversion rounds to nearest. Where that went the wrong way, the right
 * value is its neighbour, and a magnitude's bits count up from zero to infinity.
 */
#define ROUND_DIRECTED(F, Bits, T)                                                                 \
   static F OVERLOAD round_to_##F(T x, bool away_from_zero)                                        \
   {                                                                                               \
      const F nearest = x;                                                                         \
      const T got = __builtin_elementwise_abs((T)nearest), wanted = __builtin_elementwise_abs(x);  \
      const int step = away_from_zero ? got < wanted : -(got > wanted);                            \
      return as_##F((Bits)(as_##Bits(nearest) + step));                                            \
   }
ROUND_DIRECTED(half, ushort, float)
ROUND_DIRECTED(half, ushort, double)

/* These make a half of a float or a double. */
#define ROUND(x)     (half)(x)
#define ROUND_rte(x) (half)(x)
#define ROUND_rtz(x) round_to_half(x, AWAY_rtz(x))
#define ROUND_rtp(x) round_to_half(x, AWAY_rtp(x))
#define ROUND_rtn(x) round_to_half(x, AWAY_rtn(x))
