/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Lays out the memory of a tree, and gives it its first contents. Only hosts include this.
 *
 * A tree has two buffers. Its data has a fixed size, and starts with the part that the host writes.
 * Its store holds the commands and events, and may be replaced by a larger one at a yield.
 */

#pragma once

#include <string.h>

#include "tree.h"

/* The count in a rank must hold a full stack and the claims that are being refused meanwhile, the
 * index of an event has 23 bits, and the offset of a wrap has 32.
 */
#define DEVENQ_MAX_CAPACITY (7u << 20)
#define DEVENQ_MAX_STORE_B  (4095u << 20)

/* A store is never smaller than this, so that small queues can still run wide rounds. */
#define DEVENQ_MIN_CAPACITY 4096
#define DEVENQ_MIN_STORE_B  (2u << 20)

/* A store grows up to this size just so that rounds can be wider, and its queue then keeps it. It
 * grows further only so that no enqueue is refused, and that is given back with the tree.
 */
#define DEVENQ_CHEAP_STORE_B (256u << 20)

/* No two parts share a cache line. */
#define DEVENQ_PART_ALIGNMENT 256

/* What the layout depends on in a program. */
struct devenq_tree_shape {
   uint32_t num_blocks;
   uint32_t payload_B;
   bool uses_events;
};

/* Offsets into the data. The host writes the first initial_B bytes. */
struct devenq_data_layout {
   uint64_t marks, was_probed, blocks, templates, initial_B;
   uint64_t batches, dispatches, postponed, size_B;
};

/* Offsets into the store, which starts with the parked wraps. */
struct devenq_store_layout {
   uint32_t capacity, num_events;
   uint64_t stacks, stacks_B, free_parked, new_parked, sorted;
   uint64_t events, free_events, changes, fired, size_B;
};

static inline uint64_t
devenq_place(uint64_t *end, uint64_t size_B)
{
   const uint64_t offset = (*end + DEVENQ_PART_ALIGNMENT - 1) & -(uint64_t)DEVENQ_PART_ALIGNMENT;

   *end = offset + size_B;
   return offset;
}

static inline uint32_t
devenq_wrap_size(struct devenq_tree_shape shape)
{
   return sizeof(struct devenq_wrap) + (shape.payload_B + 15) / 16 * 16;
}

static inline struct devenq_data_layout
devenq_lay_out_data(struct devenq_tree_shape shape)
{
   const uint64_t buckets = DEVENQ_NUM_BUCKETS(shape.num_blocks), blocks = shape.num_blocks;
   uint64_t end = sizeof(struct devenq_tree);
   struct devenq_data_layout l;

   l.marks = devenq_place(&end, buckets * sizeof(struct devenq_bucket_marks));
   l.was_probed = devenq_place(&end, buckets * sizeof(uint32_t));
   l.blocks = devenq_place(&end, blocks * sizeof(struct devenq_block_info));
   l.templates = devenq_place(&end, blocks * sizeof(struct devenq_pm4_launch));
   l.initial_B = end;

   l.batches = devenq_place(&end, buckets * sizeof(struct devenq_batch));
   l.dispatches = devenq_place(&end, DEVENQ_ROUND_DISPATCHES * sizeof(struct devenq_dispatch));
   l.postponed = devenq_place(&end, DEVENQ_NUM_POSTPONED * sizeof(uint32_t));
   l.size_B = end;
   return l;
}

static inline struct devenq_store_layout
devenq_lay_out_store(struct devenq_tree_shape shape, uint32_t capacity)
{
   const uint64_t parked = shape.uses_events ? capacity : 0, wrap_B = devenq_wrap_size(shape);
   uint64_t end = parked * (wrap_B + sizeof(struct devenq_waits));
   struct devenq_store_layout l;

   /* In one round, kernels may fill both the stacks and the parked wraps. All the parked commands
    * may then become ready, so the stacks have places for those too.
    */
   l.capacity = capacity;
   l.stacks_B = (capacity + parked) * wrap_B;
   l.stacks = devenq_place(&end, l.stacks_B);
   l.free_parked = devenq_place(&end, parked * sizeof(uint32_t));
   l.new_parked = devenq_place(&end, parked * sizeof(uint32_t));
   l.sorted = devenq_place(&end, (capacity + parked) * sizeof(uint32_t));

   /* A root may take all the events that the device promises, and leave as many for its children.
    */
   l.num_events = shape.uses_events ? capacity + DEVENQ_MAX_EVENTS : 0;
   l.events = devenq_place(&end, l.num_events * sizeof(struct devenq_event));
   l.free_events = devenq_place(&end, l.num_events * sizeof(uint32_t));
   l.changes = devenq_place(&end, l.num_events * sizeof(uint32_t) * DEVENQ_CHANGES_PER_EVENT);
   l.fired = devenq_place(&end, l.num_events * sizeof(uint32_t));
   l.size_B = end;
   return l;
}

/* The capacity of a store of this size. With a multiple of 64 commands, no part needs padding. */
static inline uint32_t
devenq_capacity_in(struct devenq_tree_shape shape, uint64_t size_B)
{
   const uint64_t usable_B = size_B < DEVENQ_MAX_STORE_B ? size_B : DEVENQ_MAX_STORE_B;
   const uint64_t empty_B = devenq_lay_out_store(shape, 0).size_B;
   const uint64_t step_B = devenq_lay_out_store(shape, 64).size_B - empty_B;

   return usable_B < empty_B
             ? 0
             : devenq_lesser((usable_B - empty_B) / step_B * 64, DEVENQ_MAX_CAPACITY);
}

/* The capacity that a tree starts with, if its queues hold that many commands. A root may fill the
 * queues, and those commands then need room for their own.
 */
static inline uint32_t
devenq_first_capacity(struct devenq_tree_shape shape, uint32_t queued)
{
   const uint32_t least =
      devenq_greater(DEVENQ_MIN_CAPACITY, devenq_capacity_in(shape, DEVENQ_MIN_STORE_B));
   const uint32_t roomy = devenq_lesser(queued + devenq_lesser(queued, 1u << 17),
                                        devenq_capacity_in(shape, DEVENQ_MAX_STORE_B));

   return (devenq_greater(least, devenq_greater(queued, roomy)) + 63) / 64 * 64;
}

/* Says where a store is, and that it cannot grow. */
static inline struct devenq_store
devenq_describe_store(struct devenq_tree_shape shape, uint32_t capacity, uint64_t address)
{
   const struct devenq_store_layout l = devenq_lay_out_store(shape, capacity);
   struct devenq_store store;

   memset(&store, 0, sizeof(store));
   store.wraps = address;
   store.free_parked = address + l.free_parked;
   store.new_parked = address + l.new_parked;
   store.sorted = address + l.sorted;
   store.events = address + l.events;
   store.free_events = address + l.free_events;
   store.fired = address + l.fired;
   store.changes = address + l.changes;
   store.num_events = l.num_events;
   store.bottom_B[0] = l.stacks;
   store.bottom_B[1] = l.stacks + l.stacks_B - devenq_wrap_size(shape);
   store.capacity = store.cheap_capacity = store.max_capacity = capacity;
   return store;
}

/* Fills `initial` with the first initial_B bytes of the data that will be at `address`. The root
 * may enqueue `queued` commands. The caller adds what only it knows: the queues, the clock, the
 * job, the report, the serial number, and what the target needs to launch kernels.
 */
static inline struct devenq_tree *
devenq_init_tree(void *initial, uint64_t address, struct devenq_tree_shape shape,
                 const struct devenq_block_info *blocks, struct devenq_store store, uint32_t queued)
{
   const struct devenq_data_layout l = devenq_lay_out_data(shape);
   struct devenq_tree *tree = (struct devenq_tree *)memset(initial, 0, l.templates);
   struct devenq_setup *setup = &tree->setup;

   setup->hidden.tree = address;
   setup->store = store;
   setup->wrap_B = devenq_wrap_size(shape);
   setup->num_blocks = shape.num_blocks;
   setup->blocks = address + l.blocks;
   setup->marks = address + l.marks;
   setup->was_probed = address + l.was_probed;
   setup->batches = address + l.batches;
   setup->dispatches = address + l.dispatches;
   setup->postponed = address + l.postponed;
   setup->pm4.templates = address + l.templates;

   setup->switches = DEVENQ_NO_IN_PLACE;
   for (uint32_t i = 0; i < shape.num_blocks; i++) {
      const uint32_t task = blocks[i].traits >> DEVENQ_BLOCK_TASK_SHIFT;
      struct devenq_bound *of_class = &setup->task_bounds[task % DEVENQ_TASK_CLASSES];

      memcpy((char *)initial + l.blocks + i * sizeof(*blocks), &blocks[i], sizeof(*blocks));
      if (blocks[i].traits & DEVENQ_BLOCK_IN_PLACE)
         setup->switches = 0;
      if (blocks[i].traits & DEVENQ_BLOCK_IS_TASK)
         *of_class = devenq_bound_either(*of_class, blocks[i].bound);
   }

   tree->offer.bottom_B = store.bottom_B[0];
   tree->offer.stride_B = setup->wrap_B;
   tree->offer.limit = queued;
   tree->offer.parked.limit = shape.uses_events ? queued : 0;
   tree->offer.events.limit = shape.uses_events ? DEVENQ_MAX_EVENTS : 0;
   tree->state.claims_lately = DEVENQ_FIRST_CLAIMS_LATELY;
   return tree;
}
