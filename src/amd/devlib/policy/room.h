/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How many units may run at once, so that all that they enqueue finds room.
 *
 * The compiler bounds what a block can enqueue, and a round launches no more units than there is
 * room for at that bound. Where it could not count some enqueue, a wide margin stands in for it.
 * If even one unit might not fit, the store grows.
 *
 * A claim is a command, an event, or one of each. The store has a place for either, so one number
 * serves for both kinds.
 */

#pragma once

#include "../abi/bound.h"
#include "policy.h"

/* The margin for each unit is the largest of three things: a fixed number, a number for each of its
 * work-items, and a multiple of what such units have lately claimed.
 */
#define DEVENQ_LEAST_MARGIN    64
#define DEVENQ_MARGIN_PER_ITEM 4
#define DEVENQ_MARGIN_FACTOR   8

/* No room is kept beyond this for one unit, whatever its bound. */
#define DEVENQ_MAX_UNIT_CLAIMS (1u << 20)

/* The store grows for speed once want of room has cost, or is about to cost, this many rounds. */
#define DEVENQ_CRAMPED_ROUNDS 4

/* What an uncounted unit is taken to have claimed lately, before any has run. */
#define DEVENQ_FIRST_CLAIMS_LATELY 128

/* What one unit may claim, for groups of a given size. */
struct devenq_need {
   uint32_t counted;

   /* The least margin to add, or 0 if the compiler counted everything. */
   uint32_t least_margin;
};

/* A bound that covers both. */
static inline struct devenq_bound
devenq_bound_either(struct devenq_bound a, struct devenq_bound b)
{
   const struct devenq_bound bound = {
      devenq_greater(a.per_item, b.per_item),
      devenq_greater(a.per_row, b.per_row),
      a.is_open | b.is_open,
   };
   return bound;
}

static inline struct devenq_need
devenq_need_of(struct devenq_bound bound, uint32_t items, uint32_t rows)
{
   const struct devenq_need need = {
      bound.per_item * items + bound.per_row * rows,
      bound.is_open ? devenq_greater(DEVENQ_LEAST_MARGIN, DEVENQ_MARGIN_PER_ITEM * items) : 0,
   };
   return need;
}

/* A need that covers both. */
static inline struct devenq_need
devenq_need_either(struct devenq_need a, struct devenq_need b)
{
   const struct devenq_need need = {
      devenq_greater(a.counted, b.counted),
      devenq_greater(a.least_margin, b.least_margin),
   };
   return need;
}

/* The room to keep for one unit. `lately` comes from devenq_claims_lately(). */
static inline uint32_t
devenq_unit_claims(struct devenq_need need, uint32_t lately)
{
   const uint32_t margin =
      need.least_margin ? devenq_greater(need.least_margin, DEVENQ_MARGIN_FACTOR * lately) : 0;

   return devenq_lesser(need.counted + margin, DEVENQ_MAX_UNIT_CLAIMS);
}

/* Learns from a round in which so many uncounted units ran. The figure falls by half at most, as
 * one quiet round says little about the next.
 */
static inline uint32_t
devenq_claims_lately(uint32_t lately, uint32_t num_claimed, uint32_t num_units)
{
   return devenq_greater((num_claimed + num_units - 1) / num_units, lately / 2);
}

/* How many units have room. That may be none. */
static inline uint32_t
devenq_units_in(uint32_t room, uint32_t unit_claims)
{
   return unit_claims ? room / unit_claims : 0xffffffffu;
}

/* How much of the free room one plan may promise. The deepest commands run first, so a recursion
 * keeps a part of each of its levels waiting. Once half of the room has gone, the share therefore
 * shrinks with what is left, and each level leaves some for the next.
 */
static inline uint32_t
devenq_share_of(uint32_t room, uint32_t capacity)
{
   const uint32_t most = room - room / 8;

   if (2 * room >= capacity)
      return most;
   return (uint32_t)((float)most * (2.0f * (float)room / (float)capacity));
}

struct devenq_crowding {
   uint32_t capacity, cheap_capacity, max_capacity; /* as in devenq_store */
   uint32_t room;
   uint32_t unit_claims;    /* of the next unit to launch */
   bool is_short;           /* not all units of its batch have room */
   uint32_t cramped_rounds; /* since the store last grew */
};

/* The capacity that the store should grow to, or 0 if it should stay as it is. */
static inline uint32_t
devenq_capacity_wanted(struct devenq_crowding c)
{
   uint32_t wanted = 0;

   if (c.cramped_rounds >= DEVENQ_CRAMPED_ROUNDS)
      wanted = devenq_lesser(4 * c.capacity, c.cheap_capacity);

   /* The units of one large command can only run in turns, and nothing frees their children's
    * places meanwhile. The turns would get ever smaller, so the store grows before it is full.
    */
   if (c.room < c.unit_claims || (c.is_short && c.room < c.capacity / 8)) {
      const uint32_t enough = c.capacity + devenq_greater(c.capacity, 2 * c.unit_claims);
      wanted = devenq_greater(wanted, devenq_lesser(enough, c.max_capacity));
   }
   return wanted > c.capacity ? wanted : 0;
}
