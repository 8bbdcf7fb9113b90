/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Which of the two stacks the next plan takes its commands from.
 *
 * The children of one stack's commands go on the other. If a plan has no room for a whole stack,
 * it takes the top, and the rest is held back. Taking the deeper of the two tops each time walks a
 * recursion depth first, whose space grows only with its depth.
 *
 * That alone would let commands that enqueue themselves again keep the held ones out for ever. So
 * once some line of descent is DEVENQ_PATIENCE generations long, both stacks are drained in turn,
 * which runs every command that was held back. A recursion that is less deep never pays for that.
 */

#pragma once

#include "policy.h"

#define DEVENQ_PATIENCE 128

/* A stack's number of commands, and the generation of the one on top. */
struct devenq_pile {
   uint32_t count, generation;
};

struct devenq_turn {
   bool takes_open;

   /* The generation of the plan's children, if any command is still held back after it. */
   uint32_t generation;

   /* How many stacks must be emptied before the depth-first walk goes on. */
   uint32_t drains_left;
};

/* One of the stacks must have a command. Draining widens a recursion by two levels at once, so it
 * needs room to spare. Without that it is put off, since losing work is worse than delaying it.
 */
static inline struct devenq_turn
devenq_next_turn(struct devenq_pile open, struct devenq_pile closed, uint32_t drains_left,
                 bool has_spare_room)
{
   struct devenq_turn turn = {true, 0, has_spare_room ? drains_left : 0};

   if (!closed.count)
      turn.drains_left -= turn.drains_left > 0;
   else
      turn.takes_open = !turn.drains_left && open.count && open.generation >= closed.generation;

   const uint32_t generation = turn.takes_open ? open.generation : closed.generation;
   if (!turn.drains_left && generation >= DEVENQ_PATIENCE && has_spare_room)
      turn.drains_left = 2;

   turn.generation = turn.drains_left ? 0 : devenq_lesser(generation + 1, 0xffff);
   return turn;
}
