/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The event built-ins. Kernels create events, count references to them and set
 * user events; the scheduler learns of that from devenq_tree::changed.
 *
 * A user event that no command ever waited for is none of the scheduler's
 * business. Its last release puts it straight on a stack of dead events, so a
 * kernel can go through any number of them.
 */

#include "builtins/hidden.h"
#include "event.h"

#define DEAD_TAG_UNIT (1ul << 32)

uint
__devenq_event_index(clk_event_t event)
{
   global struct devenq_tree *tree = __devenq_tree();
   const ulong handle = __builtin_astype(event, ulong);
   const uint index = handle & DEVENQ_HANDLE_INDEX_MASK;

   if (!tree || index >= devenq_setup(tree)->event_pool.capacity ||
       handle >> DEVENQ_HANDLE_SERIAL_SHIFT != devenq_setup(tree)->serial)
      return DEVENQ_NONE;

   return devenq_load(&devenq_setup(tree)->events[index].handle) == handle ? index : DEVENQ_NONE;
}

static global struct devenq_event *
lookup(clk_event_t event)
{
   const uint index = __devenq_event_index(event);
   return index == DEVENQ_NONE ? NULL : &devenq_setup(__devenq_tree())->events[index];
}

static bool
swap_dead_top(global struct devenq_tree *tree, ulong *old, uint top)
{
   /* Acquire and release: the push of an event pairs with the pop that reuses it. */
   return __opencl_atomic_compare_exchange_weak(
      devenq_atomic(&tree->dead_events), old, (*old & -DEAD_TAG_UNIT) + DEAD_TAG_UNIT + top,
      memory_order_acq_rel, memory_order_acquire, memory_scope_device);
}

static void
push_dead(global struct devenq_tree *tree, global struct devenq_event *event)
{
   ulong old = devenq_load(&tree->dead_events);
   do {
      devenq_store(&event->next_dead, (uint)old);
   } while (!swap_dead_top(tree, &old, event - devenq_setup(tree)->events + 1));
}

static uint
pop_dead(global struct devenq_tree *tree)
{
   /* Acquire: pairs with the push that wrote the top's next_dead. */
   ulong old = __opencl_atomic_load(devenq_atomic(&tree->dead_events), memory_order_acquire,
                                    memory_scope_device);

   while ((uint)old) {
      if (swap_dead_top(tree, &old,
                        devenq_load(&devenq_setup(tree)->events[(uint)old - 1].next_dead)))
         break;
   }
   return (uint)old - 1;
}

bool
__devenq_event_available(void)
{
   global struct devenq_tree *tree = __devenq_tree();

   return devenq_load(&tree->event_pool.claimed) < devenq_pool_available(&tree->event_pool) ||
          (uint)devenq_load(&tree->dead_events);
}

clk_event_t
__devenq_event_create(bool is_user)
{
   global struct devenq_tree *tree = __devenq_tree();
   const struct devenq_claim claim =
      devenq_pool_claim(&tree->event_pool, devenq_setup(tree)->free_events, true);
   const uint index = claim.index == DEVENQ_NONE ? pop_dead(tree) : claim.index;
   if (index == DEVENQ_NONE)
      return CLK_NULL_EVENT;

   global struct devenq_event *event = &devenq_setup(tree)->events[index];
   const ulong handle = claim.is_new
                           ? (ulong)devenq_setup(tree)->serial << DEVENQ_HANDLE_SERIAL_SHIFT | index
                           : devenq_load(&event->handle);

   *event = (struct devenq_event){
      .handle = handle,
      .refs = 1,
      .tracked = !is_user,
      .is_user = is_user,
      .status = CL_SUBMITTED,
      .holds = is_user ? 1 : 2,
      .pending = 1,
      .outer = __devenq_item()->scope,
      .first_waiter = DEVENQ_NONE,
   };
   return __builtin_astype(handle, clk_event_t);
}

static void
report_change(global struct devenq_tree *tree, global struct devenq_event *event, uint kind)
{
   /* An event is set once and dropped once, unless work-items race with stale handles. */
   const uint position = devenq_take_number(&tree->num_changed, true);
   if (position < 2 * DEVENQ_MAX_EVENTS)
      devenq_setup(tree)->changed[position] = (event - devenq_setup(tree)->events) | kind;
}

clk_event_t __attribute__((overloadable))
create_user_event(void)
{
   return __devenq_tree() ? __devenq_event_create(true) : CLK_NULL_EVENT;
}

bool __attribute__((overloadable))
is_valid_event(clk_event_t handle)
{
   return lookup(handle) != NULL;
}

void __attribute__((overloadable))
retain_event(clk_event_t handle)
{
   global struct devenq_event *event = lookup(handle);
   if (event)
      devenq_fetch_add(&event->refs, 1);
}

void __attribute__((overloadable))
release_event(clk_event_t handle)
{
   global struct devenq_tree *tree = __devenq_tree();
   global struct devenq_event *event = lookup(handle);
   if (!event)
      return;

   /* Acquire and release: the last release must see `tracked` from the enqueues
    * that came before the others.
    */
   const int refs = __opencl_atomic_fetch_sub(devenq_atomic(&event->refs), 1, memory_order_acq_rel,
                                              memory_scope_device);
   if (refs != 1 || devenq_exchange(&event->dropped, 1))
      return;

   if (devenq_load(&event->tracked)) {
      report_change(tree, event, DEVENQ_CHANGE_DROPPED);
   } else {
      devenq_event_invalidate(event);
      push_dead(tree, event);
   }
}

void __attribute__((overloadable))
set_user_event_status(clk_event_t handle, int status)
{
   global struct devenq_event *event = lookup(handle);
   if (!event || !event->is_user || status > CL_COMPLETE)
      return;

   /* Only a command from an earlier round can be waiting already. The scheduler
    * checks the newer ones against the status itself.
    */
   int unset = CL_SUBMITTED;
   if (__opencl_atomic_compare_exchange_strong(devenq_atomic(&event->status), &unset, status,
                                               memory_order_relaxed, memory_order_relaxed,
                                               memory_scope_device) &&
       event->first_waiter != DEVENQ_NONE)
      report_change(__devenq_tree(), event, 0);
}

void __attribute__((overloadable))
capture_event_profiling_info(clk_event_t handle, clk_profiling_info name, global void *value)
{
   global struct devenq_event *event = lookup(handle);
   if (!event || event->is_user || name != CLK_PROFILING_COMMAND_EXEC_TIME || !value)
      return;

   /* Commands complete only while the scheduler runs, so the status holds still. */
   if (event->status <= CL_COMPLETE)
      devenq_event_write_profile(__devenq_tree(), event, value);
   else
      event->profile = value;
}
