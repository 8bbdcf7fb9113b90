/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Sets of facts about what has happened before. They do the job of vector clocks.
 *
 * A fact says that all the accesses which one unit made before some time are in the past. A unit is
 * a work-item, a sub-group, a group or a command. A launch can have millions of those, so a set is
 * an immutable tree that shares what it can with the sets that it was made from. Adding a few facts
 * to a large set then takes logarithmic time and memory. NULL is the empty set.
 */

#pragma once

#include <stdint.h>

struct devenq_facts;

/* It starts as zeros but for the ralloc context, which owns every set. */
struct devenq_fact_pool {
   void *mem_ctx;
   struct devenq_facts *unused;
};

/* Returns the time of the unit's fact, or 0. */
uint32_t devenq_facts_time(const struct devenq_facts *facts, uint64_t unit);

/* Each of these replaces a reference to a set with one to the result. */
void devenq_facts_add(struct devenq_fact_pool *pool, struct devenq_facts **facts, uint64_t unit,
                      uint32_t time);
void devenq_facts_merge(struct devenq_fact_pool *pool, struct devenq_facts **facts,
                        struct devenq_facts *more);
void devenq_facts_clear(struct devenq_fact_pool *pool, struct devenq_facts **facts);
