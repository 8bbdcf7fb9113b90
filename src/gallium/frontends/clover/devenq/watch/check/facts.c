/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A set is a binary trie of units in which no node has just one child (a Patricia tree). */

#include "facts.h"

#include <stdbool.h>

#include "util/ralloc.h"
#include "util/u_math.h"

#define NODES_PER_BLOCK 256

struct devenq_facts {
   uint64_t prefix; /* A leaf's unit, or the bits above `bit` that all the units below have. */
   uint64_t bit;    /* The one in which the two halves differ, or 0 in a leaf. */
   struct devenq_facts *halves[2];
   uint32_t time; /* in a leaf */
   uint32_t num_references;
};

static struct devenq_facts *
create(struct devenq_fact_pool *pool, struct devenq_facts value)
{
   if (!pool->unused) {
      pool->unused = rzalloc_array(pool->mem_ctx, struct devenq_facts, NODES_PER_BLOCK);
      for (unsigned i = 1; i < NODES_PER_BLOCK; i++)
         pool->unused[i - 1].halves[0] = &pool->unused[i];
   }

   struct devenq_facts *node = pool->unused;
   pool->unused = node->halves[0];
   *node = value;
   node->num_references = 1;
   return node;
}

static struct devenq_facts *
retain(struct devenq_facts *node)
{
   if (node)
      node->num_references++;
   return node;
}

static void
release(struct devenq_fact_pool *pool, struct devenq_facts *node)
{
   if (node && !--node->num_references) {
      release(pool, node->halves[0]);
      release(pool, node->halves[1]);
      node->halves[0] = pool->unused;
      pool->unused = node;
   }
}

static uint64_t
above(uint64_t unit, uint64_t bit)
{
   return unit & ~(bit | (bit - 1));
}

static bool
has_halves(const struct devenq_facts *node, struct devenq_facts *const halves[2])
{
   return node->halves[0] == halves[0] && node->halves[1] == halves[1];
}

/* Returns a new reference. It is to one of the two if that has all that the other has. */
static struct devenq_facts *
unite(struct devenq_fact_pool *pool, struct devenq_facts *a, struct devenq_facts *b)
{
   if (!a || !b || a == b)
      return retain(a ? a : b);
   if (a->bit < b->bit)
      return unite(pool, b, a);
   if (!a->bit && a->prefix == b->prefix)
      return retain(a->time >= b->time ? a : b);

   if (!a->bit || above(b->prefix, a->bit) != a->prefix) {
      const uint64_t bit = 1ull << util_logbase2_64(a->prefix ^ b->prefix);
      struct devenq_facts both = {.prefix = above(a->prefix, bit), .bit = bit};

      both.halves[!!(a->prefix & bit)] = retain(a);
      both.halves[!!(b->prefix & bit)] = retain(b);
      return create(pool, both);
   }

   struct devenq_facts result = {.prefix = a->prefix, .bit = a->bit};
   for (unsigned i = 0; i < 2; i++) {
      result.halves[i] = unite(pool, a->halves[i],
                               a->bit == b->bit              ? b->halves[i]
                               : !!(b->prefix & a->bit) == i ? b
                                                             : NULL);
   }

   struct devenq_facts *same = has_halves(a, result.halves)   ? a
                               : has_halves(b, result.halves) ? b
                                                              : NULL;
   if (!same)
      return create(pool, result);

   release(pool, result.halves[0]);
   release(pool, result.halves[1]);
   return retain(same);
}

uint32_t
devenq_facts_time(const struct devenq_facts *facts, uint64_t unit)
{
   while (facts && facts->bit)
      facts = facts->halves[!!(unit & facts->bit)];
   return facts && facts->prefix == unit ? facts->time : 0;
}

void
devenq_facts_merge(struct devenq_fact_pool *pool, struct devenq_facts **facts,
                   struct devenq_facts *more)
{
   struct devenq_facts *result = unite(pool, *facts, more);

   release(pool, *facts);
   *facts = result;
}

void
devenq_facts_add(struct devenq_fact_pool *pool, struct devenq_facts **facts, uint64_t unit,
                 uint32_t time)
{
   if (time > devenq_facts_time(*facts, unit)) {
      struct devenq_facts *leaf = create(pool, (struct devenq_facts){.prefix = unit, .time = time});

      devenq_facts_merge(pool, facts, leaf);
      release(pool, leaf);
   }
}

void
devenq_facts_clear(struct devenq_fact_pool *pool, struct devenq_facts **facts)
{
   release(pool, *facts);
   *facts = NULL;
}
