/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a random program of host commands, and works out what it must do by running it in order.
 * No two commands race: where they touch the same memory, one is made to wait for the other.
 */

#pragma once

#include <stdint.h>

#include "test.h"

#define COMMANDS 64 /* so that a set of them is a word */
#define QUEUES   3  /* the last is out of order */
#define BUFFERS  10 /* the last four are shared virtual memory */
#define WORDS    64 /* in a buffer */
#define COLUMNS  8  /* in a row of a buffer, for strided copies */

#define BIT(index)    (UINT64_C(1) << (index))
#define DOOMED_STATUS (-77)

enum kind {
   KERNEL,
   LONG_KERNEL, /* groups of one, which often take too long for one submission */
   TREE,
   DOOMED_TREE, /* its root runs, and its child waits for an event that fails */
   READ,
   WRITE,
   COPY,
   STRIDED_COPY, /* one column of the rows that it covers, to the next column */
   FILL,
   MAP,
   MIGRATE,
   MARKER,
   BARRIER,
   USER_EVENT,
   NUM_KINDS,
};

struct command {
   enum kind kind;
   unsigned queue, dst, src, first, count;
   cl_uint value;
   bool blocks, flushes;
   int source;       /* the READ whose words a WRITE sends, or -1 */
   unsigned set_at;  /* a user event is set once this command has been enqueued */
   uint64_t listed;  /* its wait list */
   uint64_t follows; /* all that must have ended before it does */

   /* What the model expects. `words` are those read or mapped, or else those to be written. */
   cl_int status;
   bool runs;
   cl_uint words[WORDS];
};

struct program {
   struct command commands[COMMANDS];
   cl_uint memory[BUFFERS][WORDS]; /* at the end */
};

static inline cl_uint
first_word(unsigned buffer, unsigned index)
{
   return buffer * 1000 + index;
}

static inline bool
writes_dst(const struct command *c)
{
   return c->kind != READ && c->kind <= MAP;
}

static inline bool
reads_src(const struct command *c)
{
   return c->kind == KERNEL || c->kind == READ || c->kind == COPY || c->kind == STRIDED_COPY ||
          c->kind == MIGRATE;
}

static inline bool
conflict(const struct command *a, const struct command *b)
{
   return writes_dst(a) &&
          ((writes_dst(b) && a->dst == b->dst) || (reads_src(b) && a->dst == b->src));
}

static inline void
choose(struct command *c, unsigned index, unsigned *seed)
{
   *c = (struct command){.kind = rand_r(seed) % (NUM_KINDS + 3), .source = -1};
   if (c->kind >= NUM_KINDS || (c->kind == DOOMED_TREE && rand_r(seed) % 2))
      c->kind = rand_r(seed) % 2 ? KERNEL : TREE;

   c->queue = rand_r(seed) % QUEUES;
   c->dst = rand_r(seed) % BUFFERS;
   c->src = (c->dst + 1 + rand_r(seed) % (BUFFERS - 1)) % BUFFERS;
   c->first = rand_r(seed) % 2 ? 0 : rand_r(seed) % WORDS;
   c->count = rand_r(seed) % 2 ? WORDS - c->first : 1 + rand_r(seed) % (WORDS - c->first);
   c->value = rand_r(seed);
   c->blocks = c->kind == MAP || ((c->kind == READ || c->kind == WRITE) && rand_r(seed) % 4 == 0);
   c->flushes = rand_r(seed) % 4 == 0;
   c->set_at = index + rand_r(seed) % 24;
   c->status = c->kind == USER_EVENT && rand_r(seed) % 4 == 0 ? -1 - index : CL_COMPLETE;

   for (unsigned i = 0; i < WORDS; i++)
      c->words[i] = c->value + i;
   while (index && c->kind != USER_EVENT && rand_r(seed) % 3 == 0)
      c->listed |= BIT(index - 1 - rand_r(seed) % (index < 8 ? index : 8));
}

static inline void
follow(struct program *p, struct command *c, unsigned earlier)
{
   c->follows |= BIT(earlier) | p->commands[earlier].follows;
}

static inline void
order(struct program *p, unsigned index)
{
   struct command *c = &p->commands[index];
   const bool waits_for_all = (c->kind == MARKER || c->kind == BARRIER) && !c->listed;

   for (unsigned i = 0; i < index; i++) {
      const struct command *earlier = &p->commands[i];
      const bool is_ahead = earlier->kind != USER_EVENT && earlier->queue == c->queue &&
                            (c->queue < QUEUES - 1 || waits_for_all || earlier->kind == BARRIER);

      if (is_ahead || c->listed & BIT(i))
         follow(p, c, i);
      if (c->kind == WRITE && c->value % 2 && earlier->kind == READ && earlier->runs)
         c->source = i;
   }

   for (int i = index - 1; i >= 0; i--) {
      const struct command *earlier = &p->commands[i];

      if (earlier->runs && !(c->follows & BIT(i)) &&
          (conflict(c, earlier) || conflict(earlier, c) || i == c->source)) {
         c->listed |= BIT(i);
         follow(p, c, i);
      }
   }
}

static inline unsigned
links_of(const struct command *c)
{
   return c->value % 8 ? c->value % 3 : 20;
}

/* The driver's guess from the last launch is thus often far too short. */
static inline unsigned
steps_of(const struct command *c)
{
   return c->value % 2 ? 400 : 1;
}

static inline void
apply(struct program *p, struct command *c)
{
   cl_uint *dst = p->memory[c->dst];
   const cl_uint *src = p->memory[c->src];

   for (unsigned i = c->first; i < c->first + c->count; i++) {
      if (c->kind == KERNEL)
         dst[i] = dst[i] * 3 + src[0] + src[i];
      for (unsigned step = 0; c->kind == LONG_KERNEL && step < steps_of(c); step++)
         dst[i] = (dst[i] ^ dst[i] >> 7) * 9 + step;
      for (unsigned link = 0; c->kind == TREE && link <= links_of(c); link++)
         dst[i] = dst[i] * 5 + links_of(c) - link;
      if (c->kind == DOOMED_TREE)
         dst[i]++;
      if (c->kind == READ)
         c->words[i] = src[i];
      if (c->kind == WRITE)
         dst[i] = c->source < 0 ? c->words[i] : p->commands[c->source].words[i];
      if (c->kind == COPY)
         dst[i] = src[i];
      if (c->kind == STRIDED_COPY && (i - c->first) % COLUMNS == 0)
         dst[i / COLUMNS * COLUMNS + (i + 1) % COLUMNS] = src[i];
      if (c->kind == MAP)
         c->words[i] = dst[i];
      if (c->kind == FILL || c->kind == MAP)
         dst[i] = c->value;
   }
}

static inline void
generate(struct program *p, unsigned seed)
{
   for (unsigned i = 0; i < BUFFERS * WORDS; i++)
      p->memory[i / WORDS][i % WORDS] = first_word(i / WORDS, i % WORDS);

   for (unsigned index = 0; index < COMMANDS; index++) {
      struct command *c = &p->commands[index];

      choose(c, index, &seed);
      if (c->kind == USER_EVENT)
         continue;

      order(p, index);
      for (unsigned i = 0; i < index; i++) {
         struct command *earlier = &p->commands[i];

         if (c->listed & BIT(i) && earlier->status < 0)
            c->status = CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST;

         /* A call that blocks may be waiting for any earlier user event. */
         if (c->blocks && earlier->set_at >= index)
            earlier->set_at = index - 1;
      }

      /* A blocking call that fails returns no event for others to wait for. */
      c->runs = c->status == CL_COMPLETE;
      c->blocks &= c->runs;
      if (c->runs)
         apply(p, c);
      if (c->runs && c->kind == DOOMED_TREE)
         c->status = DOOMED_STATUS;
   }
}
