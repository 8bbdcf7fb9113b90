/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finding a tree's parts, and claiming from its pools.
 *
 * A kernel reads the tree's offer and adds to its counters. The scheduler, and children that run in
 * place, do the same to a copy in local memory, which is far quicker to reach.
 */

#pragma once

#include "abi/tree.h"
#include "builtins/hidden.h"
#include "builtins/wave.h"

/* The compiler need not read these fields again after each store, and can use the scalar cache. */
static inline constant struct devenq_setup *
devenq_setup(global struct devenq_tree *tree)
{
   return (constant struct devenq_setup *)(ulong)&tree->setup;
}

static inline constant struct devenq_block_info *
devenq_block_info(global struct devenq_tree *tree, uint block)
{
   return (constant struct devenq_block_info *)(ulong)devenq_setup(tree)->blocks + block;
}

static inline global struct devenq_wrap *
devenq_wrap(global struct devenq_tree *tree, uint offset_B)
{
   return (global struct devenq_wrap *)(devenq_setup(tree)->store.wraps + offset_B);
}

/* Only a parked wrap has these. */
static inline global struct devenq_waits *
devenq_waits(global struct devenq_tree *tree, uint offset_B)
{
   return (global struct devenq_waits *)devenq_wrap(tree, offset_B + devenq_setup(tree)->wrap_B);
}

/* Which stack an offer's stride belongs to. */
static inline uint
devenq_stack_of(int stride_B)
{
   return stride_B < 0;
}

/* Says which offer and counters to use. It is the same in all lanes. */
struct devenq_view {
   global struct devenq_tree *tree;
   local struct devenq_board *copy;
   bool uses_copy;

   /* The group that has the copy will run the next round too, if it can. */
   bool is_in_place;
};

/* The group that runs rounds in place keeps its board at the start of its local memory. */
static inline struct devenq_view
devenq_own_view(void)
{
   const bool is_in_place = __devenq_item()->is_in_place;

   return (struct devenq_view){__devenq_tree(), devenq_dynamic_local_memory(), is_in_place,
                               is_in_place};
}

/* Like devenq_take_number(), for a field of the view's counters that every active lane adds to. */
#define devenq_count(view, field)                                                                  \
   ({                                                                                              \
      devenq_gather();                                                                             \
      const ulong lanes_ = devenq_ballot(true);                                                    \
      const uint below_ = devenq_lanes_below(lanes_), count_ = devenq_count_lanes(lanes_);         \
      const uint first_ = below_ ? 0 : devenq_add_to_counter(view, field, count_);                 \
      devenq_read_lane(first_, devenq_first_lane(lanes_)) + below_;                                \
   })

#define devenq_add_to_counter(view, field, amount)                                                 \
   ((view).uses_copy ? devenq_local_atomic(add, &(view).copy->counters.field, amount)              \
                     : devenq_lone_add(&(view).tree->claims.counters.field, amount))

#define devenq_set_counter(view, field, value)                                                     \
   do {                                                                                            \
      if ((view).uses_copy)                                                                        \
         __opencl_atomic_store((local atomic_uint *)&(view).copy->counters.field, value,           \
                               memory_order_relaxed, memory_scope_work_group);                     \
      else                                                                                         \
         devenq_store(&(view).tree->claims.counters.field, value);                                 \
   } while (0)

struct devenq_claim {
   uint number; /* of the claim, since the scheduler last settled the pool */
   uint value;  /* what was claimed, or DEVENQ_NONE */
   bool is_new; /* it has never been handed out */
};

/* The values that have never been handed out are the multiples of `unit`. */
static inline struct devenq_claim
devenq_redeem(struct devenq_pool pool, uint number, global const uint *stack, uint unit)
{
   if (number >= pool.limit)
      return (struct devenq_claim){number, DEVENQ_NONE, false};
   if (number < pool.num_free)
      return (struct devenq_claim){number, stack[pool.num_free - 1 - number], false};
   return (struct devenq_claim){number, (pool.num_used + number - pool.num_free) * unit, true};
}

/* A refused claim puts the counter back to the limit, or enough of them would make it wrap. Since
 * the last thing to happen to the counter is then such a store, the scheduler finds it exact.
 */
#define devenq_claim_from(view, pool, counter, stack, unit)                                        \
   ({                                                                                              \
      const struct devenq_pool pool_ = (view).uses_copy                                            \
                                          ? devenq_load_pool(&(view).copy->offer.pool)             \
                                          : devenq_load_pool(&(view).tree->offer.pool);            \
      const struct devenq_claim claim_ =                                                           \
         devenq_redeem(pool_, devenq_count(view, counter), stack, unit);                           \
      if (claim_.value == DEVENQ_NONE)                                                             \
         devenq_set_counter(view, counter, pool_.limit);                                           \
      claim_;                                                                                      \
   })

/* A copy of the whole struct would go through a generic pointer that could be either. */
#define devenq_load_pool(from)                                                                     \
   ((struct devenq_pool){(from)->num_free, (from)->num_used, (from)->limit})

/* The smallest shape that has this many lanes, and whole waves. */
static inline uint
devenq_shape_of(uint lanes)
{
   return __builtin_clz(DEVENQ_SHAPE_LANES(0) - 1) -
          __builtin_clz((lanes - 1) | (devenq_wave_size() - 1));
}
