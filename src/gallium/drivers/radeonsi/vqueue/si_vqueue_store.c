/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A tree's store of commands, and how it grows when the scheduler asks for that at a yield. */

#include "si_vqueue_private.h"

static uint64_t
cheap_store_size(const struct si_screen *sscreen)
{
   return MIN2(DEVENQ_CHEAP_STORE_B, sscreen->info.max_heap_size_kb * 1024ull / 16);
}

unsigned
si_vqueue_max_capacity(const struct pipe_launch_tree *tree)
{
   return devenq_capacity_in(tree->shape, tree->owner->screen->info.max_heap_size_kb * 1024ull / 4);
}

struct devenq_store
si_vqueue_describe_store(const struct pipe_launch_tree *tree, unsigned capacity, bool may_grow)
{
   const struct si_screen *sscreen = tree->owner->screen;
   struct devenq_store store =
      devenq_describe_store(tree->shape, capacity, tree->store->gpu_address);

   if (may_grow) {
      store.cheap_capacity = devenq_capacity_in(tree->shape, cheap_store_size(sscreen));
      store.max_capacity = si_vqueue_max_capacity(tree);
   }
   return store;
}

static void
copy(struct si_context *sctx, struct si_resource *to, uint64_t to_offset, struct si_resource *from,
     uint64_t from_offset, uint64_t size_B)
{
   if (size_B) {
      si_cp_dma_copy_buffer(sctx, &to->b.b, &from->b.b, to_offset, from_offset, size_B);
      si_barrier_after_simple_buffer_op(sctx, 0, &to->b.b, &from->b.b);
   }
}

/* Every part keeps its distance from the end that it grows from, so the offsets of parked wraps and
 * the places in the stacks stay as they are.
 */
static void
move_commands(struct si_context *sctx, struct si_resource *to, struct devenq_store_layout new,
              struct si_resource *from, struct devenq_store_layout old, unsigned wrap_B,
              const uint32_t heights[2])
{
   const uint64_t upper_B = (uint64_t)heights[1] * wrap_B;

   copy(sctx, to, 0, from, 0, old.stacks);
   copy(sctx, to, new.stacks, from, old.stacks, (uint64_t)heights[0] * wrap_B);
   copy(sctx, to, new.stacks + new.stacks_B - upper_B, from, old.stacks + old.stacks_B - upper_B,
        upper_B);
   copy(sctx, to, new.free_parked, from, old.free_parked, old.new_parked - old.free_parked);
   copy(sctx, to, new.new_parked, from, old.new_parked, old.sorted - old.new_parked);
   copy(sctx, to, new.sorted, from, old.sorted, old.events - old.sorted);
   copy(sctx, to, new.events, from, old.events, old.free_events - old.events);
   copy(sctx, to, new.free_events, from, old.free_events, old.changes - old.free_events);
   copy(sctx, to, new.changes, from, old.changes, old.fired - old.changes);
}

/* The GPU is done with the tree's last job. If memory is short, this tells the scheduler to make do
 * with the store that it has.
 */
void
si_vqueue_grow_store(struct si_context *sctx, struct pipe_launch_tree *tree, unsigned capacity)
{
   struct devenq_store *described = &tree->initial->setup.store;
   const struct devenq_store_layout old = devenq_lay_out_store(tree->shape, described->capacity);
   const struct devenq_store_layout new = devenq_lay_out_store(tree->shape, capacity);
   struct si_resource *store = capacity > old.capacity && capacity <= described->max_capacity
                                  ? si_vqueue_create_arena_buffer(sctx->screen, new.size_B)
                                  : NULL;

   if (store) {
      move_commands(sctx, store, new, tree->store, old, devenq_wrap_size(tree->shape),
                    tree->report_map->heights);
      si_resource_reference(&tree->store, NULL);
      tree->store = store;
      if (new.size_B <= cheap_store_size(sctx->screen))
         si_vqueue_keep_store(tree);
   }

   const unsigned offset = offsetof(struct devenq_tree, setup.store);
   *described = si_vqueue_describe_store(tree, store ? capacity : old.capacity, store);
   copy(sctx, tree->arena->data, offset, tree->commands, offset, sizeof(*described));
}
