/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Moves a value of any scalar type between the lanes of a wave. */

#pragma once

#include "builtin.h"
#include "hidden.h"

/* Like devenq_shuffle(), but from anywhere in the wave. Lanes that the hardware's shuffle does
 * not reach are read one at a time.
 */
static __attribute__((noinline)) uint
shuffle_word(uint word, uint lane)
{
   uint result = devenq_shuffle(word, lane);
   if (__devenq_shuffle_reach() >= devenq_wave_size())
      return result;

   lane %= devenq_wave_size();
   for (ulong left = devenq_ballot((lane ^ devenq_lane()) >= __devenq_shuffle_reach()); left;) {
      const uint source = devenq_read_lane(lane, __builtin_ctzl(left));
      const uint value = devenq_read_lane(word, source);

      result = lane == source ? value : result;
      left &= ~devenq_ballot(lane == source);
   }
   return result;
}

#define MOVE(T, Bits, name, move_word)                                                             \
   static T OVERLOAD name(T x, uint lane)                                                          \
   {                                                                                               \
      const ulong bits = as_##Bits(x);                                                             \
      const ulong high = sizeof(T) > sizeof(uint) ? move_word(bits >> 32, lane) : 0;               \
      return as_##T((Bits)(high << 32 | move_word(bits, lane)));                                   \
   }

/* The lane of read_lane() is the same for all. */
#define MOVES(T, Bits)                                                                             \
   MOVE(T, Bits, read_lane, devenq_read_lane) MOVE(T, Bits, from_lane, shuffle_word)

MOVES(char, uchar)
MOVES(uchar, uchar)
MOVES(short, ushort)
MOVES(ushort, ushort)
MOVES(half, ushort)
MOVES(int, uint)
MOVES(uint, uint)
MOVES(float, uint)
MOVES(long, ulong)
MOVES(ulong, ulong)
MOVES(double, ulong)

/* Of a mask that is not empty. */
static inline uint
last_lane(ulong mask)
{
   return 63 - __builtin_clzl(mask);
}

static inline ulong
lanes_below(uint lane)
{
   return (1ul << lane) - 1;
}
