/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scheduler's decisions and the layout of a tree, on the host. The last two tests run a model
 * of the two stacks by those decisions alone.
 */

#include <stdio.h>
#include <stdlib.h>

#include "abi/layout.h"
#include "policy/fairness.h"

#define CHECK(condition)                                                                           \
   do {                                                                                            \
      if (!(condition)) {                                                                          \
         fprintf(stderr, "line %d: %s is false\n", __LINE__, #condition);                          \
         exit(EXIT_FAILURE);                                                                       \
      }                                                                                            \
   } while (0)

#define KHZ        100000
#define MS(ms)     ((ms) * KHZ)
#define MAX_WINDOW (1u << 17)

static void
test_pace(void)
{
   /* A group of 1 ms leaves time for 16, and one of 100 ms gets a second beside it. */
   const struct devenq_pace pace = devenq_pace_after_probe(MS(1), KHZ, MAX_WINDOW);
   CHECK(pace.window == 16 && pace.round_ticks == MS(16));
   CHECK(devenq_pace_after_probe(MS(100), KHZ, MAX_WINDOW).window == 2);
   CHECK(devenq_pace_after_probe(MS(1500), KHZ, MAX_WINDOW).window == 1);
   CHECK(devenq_pace_after_probe(INT32_MAX, KHZ, MAX_WINDOW).round_ticks == MS(1400));
   CHECK(devenq_pace_after_probe(0, KHZ, MAX_WINDOW).window == MAX_WINDOW);

   CHECK(devenq_pace_after_round(pace, 16, MS(2), MAX_WINDOW).window == 128);
   CHECK(devenq_pace_after_round(pace, 2, MS(30), MAX_WINDOW).window == 16);
   CHECK(devenq_pace_after_cutoff(pace, 5).window == 5);
}

static void
test_needs(void)
{
   const struct devenq_bound counted = {2, 3, false}, open = {1, 0, true};

   CHECK(devenq_unit_claims(devenq_need_of(counted, 64, 4), 1000) == 2 * 64 + 3 * 4);
   CHECK(devenq_unit_claims(devenq_need_of(open, 1, 1), 0) == 1 + 64);
   CHECK(devenq_unit_claims(devenq_need_of(open, 256, 1), 0) == 256 + 4 * 256);
   CHECK(devenq_unit_claims(devenq_need_of(open, 1, 1), 100) == 1 + 800);

   const struct devenq_bound most = {DEVENQ_MAX_BOUND, DEVENQ_MAX_BOUND, true};
   CHECK(devenq_unit_claims(devenq_need_of(most, 1024, 1024), DEVENQ_MAX_CAPACITY) ==
         DEVENQ_MAX_UNIT_CLAIMS);

   const struct devenq_bound either = devenq_bound_either(counted, open);
   CHECK(either.per_item == 2 && either.per_row == 3 && either.is_open);

   CHECK(devenq_claims_lately(4, 101, 10) == 11);
   CHECK(devenq_claims_lately(100, 0, 10) == 50);
   CHECK(devenq_units_in(100, 0) == UINT32_MAX && devenq_units_in(100, 101) == 0);
}

static void
test_growth(void)
{
   const struct devenq_crowding roomy = {1000, 3000, 9000, .room = 900, .unit_claims = 10};
   struct devenq_crowding c = roomy;

   CHECK(devenq_capacity_wanted(c) == 0);
   c.cramped_rounds = DEVENQ_CRAMPED_ROUNDS;
   CHECK(devenq_capacity_wanted(c) == 3000);
   c.capacity = 3000;
   CHECK(devenq_capacity_wanted(c) == 0);

   c.room = 9;
   CHECK(devenq_capacity_wanted(c) == 6000);
   c.unit_claims = 2000;
   CHECK(devenq_capacity_wanted(c) == 7000);
   c.capacity = 9000;
   CHECK(devenq_capacity_wanted(c) == 0);

   c = roomy;
   c.room = 100;
   CHECK(devenq_capacity_wanted(c) == 0);
   c.is_short = true;
   CHECK(devenq_capacity_wanted(c) == 2000);

   for (uint32_t room = 0; room <= 4096; room++)
      CHECK(devenq_share_of(room, 4096) <= room);
}

static void
test_layout(void)
{
   for (uint32_t payload_B = 0; payload_B <= DEVENQ_MAX_CAPTURES_B; payload_B += 100) {
      for (int uses_events = 0; uses_events < 2; uses_events++) {
         const struct devenq_tree_shape shape = {3, payload_B, uses_events};
         const uint32_t queued = DEVENQ_MAX_QUEUE_B / DEVENQ_COMMAND_B;
         const uint32_t capacity = devenq_first_capacity(shape, queued);
         const struct devenq_store_layout l = devenq_lay_out_store(shape, capacity);

         CHECK(capacity >= queued && l.size_B <= DEVENQ_MAX_STORE_B);
         CHECK(devenq_capacity_in(shape, l.size_B) == capacity);
         CHECK(devenq_capacity_in(shape, l.size_B - 1) < capacity);
         CHECK(devenq_first_capacity(shape, 1) >= DEVENQ_MIN_CAPACITY);
      }
   }
}

#define CAPACITY 4096

/* A command of the model has as many children as its depth says, unless it polls. */
struct command {
   uint32_t depth, generation;
   bool polls;
};

struct model {
   struct command stacks[2][CAPACITY];
   uint32_t heights[2], open, drains_left;
   uint32_t bound; /* on the children of one command */
   uint64_t num_leaves;
};

static struct devenq_pile
pile(const struct model *m, uint32_t stack)
{
   const uint32_t count = m->heights[stack];
   return (struct devenq_pile){count, count ? m->stacks[stack][count - 1].generation : 0};
}

static void
push(struct model *m, struct command command)
{
   CHECK(m->heights[0] + m->heights[1] < CAPACITY);
   m->stacks[m->open][m->heights[m->open]++] = command;
}

static void
run_round(struct model *m)
{
   const uint32_t room = CAPACITY - m->heights[0] - m->heights[1];
   const struct devenq_turn turn =
      devenq_next_turn(pile(m, m->open), pile(m, !m->open), m->drains_left, 4 * room >= CAPACITY);
   const uint32_t stack = turn.takes_open ? m->open : !m->open;
   const uint32_t fitting = devenq_units_in(devenq_share_of(room, CAPACITY), m->bound);
   const uint32_t cut =
      m->heights[stack] - devenq_lesser(m->heights[stack], devenq_greater(fitting, 1));
   const bool holds_back = cut || m->heights[!stack];
   const uint32_t generation = holds_back ? turn.generation : 0;

   m->open = !stack;
   m->drains_left = holds_back ? turn.drains_left : 0;
   for (uint32_t i = cut; i < m->heights[stack]; i++) {
      const struct command c = m->stacks[stack][i];

      m->num_leaves += !c.polls && !c.depth;
      if (c.polls)
         push(m, (struct command){0, generation, true});
      for (uint32_t n = 0; c.depth && n < (c.depth == 1 ? m->bound : 2); n++)
         push(m, (struct command){c.depth - 1, generation, false});
   }
   m->heights[stack] = cut;
}

/* Its last level is 256 times as wide as the store, which never grows. */
static void
test_wide_recursion(void)
{
   static struct model m = {.bound = 8};

   push(&m, (struct command){.depth = 18});
   while (m.heights[0] + m.heights[1])
      run_round(&m);
   CHECK(m.num_leaves == 8 << 17);
}

/* Only some of the pollers have room in each round, and they lie on top of a small recursion. */
static void
test_pollers(void)
{
   static struct model m = {.bound = 16};

   push(&m, (struct command){.depth = 4});
   for (unsigned i = 0; i < 1000; i++)
      push(&m, (struct command){.polls = true});

   for (unsigned round = 0; round < 5 * (DEVENQ_PATIENCE + 20); round++)
      run_round(&m);
   CHECK(m.num_leaves == 16 << 3);
}

int
main(void)
{
   test_pace();
   test_needs();
   test_growth();
   test_layout();
   test_wide_recursion();
   test_pollers();
   return EXIT_SUCCESS;
}
