/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The event built-ins. Kernels create events, count references to them and set
 * user events; the scheduler learns of that from the list of changes.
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

   if (index >= devenq_setup(tree)->store.num_events ||
       handle >> DEVENQ_HANDLE_SERIAL_SHIFT != devenq_setup(tree)->serial)
      return DEVENQ_NONE;

   return devenq_load(&devenq_setup(tree)->store.events[index].handle) == handle ? index
                                                                                 : DEVENQ_NONE;
}

static global struct devenq_event *
lookup(clk_event_t event)
{
   const uint index = __devenq_event_index(event);
   return index == DEVENQ_NONE ? NULL : &devenq_setup(__devenq_tree())->store.events[index];
}

static bool
swap_dead_top(global struct devenq_tree *tree, ulong *old, uint top)
{
   /* Acquire and release: the push of an event pairs with the pop that reuses it. */
   return __opencl_atomic_compare_exchange_weak(
      devenq_atomic(&tree->claims.dead_events), old, (*old & -DEAD_TAG_UNIT) + DEAD_TAG_UNIT + top,
      memory_order_acq_rel, memory_order_acquire, memory_scope_device);
}

void
__devenq_event_discard(clk_event_t handle)
{
   const uint index = devenq_index_of(handle);
   global struct devenq_tree *tree = __devenq_tree();
   global struct devenq_event *event = &devenq_setup(tree)->store.events[index];
   ulong old = devenq_load(&tree->claims.dead_events);

   devenq_event_invalidate(event, __builtin_astype(handle, ulong));
   do {
      devenq_store(&event->next_dead, (uint)old);
   } while (!swap_dead_top(tree, &old, index + 1));
}

static uint
pop_dead(global struct devenq_tree *tree)
{
   /* Acquire: pairs with the push that wrote the top's next_dead. */
   ulong old = __opencl_atomic_load(devenq_atomic(&tree->claims.dead_events), memory_order_acquire,
                                    memory_scope_device);

   while ((uint)old) {
      if (swap_dead_top(tree, &old,
                        devenq_load(&devenq_setup(tree)->store.events[(uint)old - 1].next_dead)))
         break;
   }
   return (uint)old - 1;
}

clk_event_t
__devenq_event_create(bool is_user)
{
   const struct devenq_view view = devenq_own_view();
   global struct devenq_tree *tree = view.tree;

   /* The scheduler takes dead events to be in use, so they must not pile up. */
   struct devenq_claim claim = {.value = is_user ? pop_dead(tree) : DEVENQ_NONE};
   if (claim.value == DEVENQ_NONE)
      claim = devenq_claim_from(view, events, num_events, devenq_setup(tree)->store.free_events, 1);

   const uint index = claim.value == DEVENQ_NONE ? pop_dead(tree) : claim.value;
   if (index == DEVENQ_NONE)
      return CLK_NULL_EVENT;

   global struct devenq_event *event = &devenq_setup(tree)->store.events[index];
   const ulong last = claim.is_new
                         ? (ulong)devenq_setup(tree)->serial << DEVENQ_HANDLE_SERIAL_SHIFT | index
                         : devenq_load(&event->handle);
   const ulong handle = (last & ~DEVENQ_HANDLE_IS_USER) | (is_user ? DEVENQ_HANDLE_IS_USER : 0);

   *event = (struct devenq_event){
      .handle = handle,
      .refs = 1,
      .tracked = !is_user,
      .status = CL_SUBMITTED,
      .holds = is_user ? 1 : 2,
      .pending = 1,
      .outer = __devenq_item()->scope,
      .first_waiter = DEVENQ_NONE,
   };
   return __builtin_astype(handle, clk_event_t);
}

clk_event_t __attribute__((overloadable))
create_user_event(void)
{
   return __devenq_event_create(true);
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
   global struct devenq_event *event = lookup(handle);
   if (!event)
      return;

   const bool is_user = devenq_is_user_handle(handle);

   /* Acquire and release: without them, the last release of a user event could miss `tracked` from
    * an enqueue that came before another release, and free an event that a command waits for. A
    * command's event is tracked from the start, and so needs neither.
    */
   const int refs = is_user ? __opencl_atomic_fetch_sub(devenq_atomic(&event->refs), 1,
                                                        memory_order_acq_rel, memory_scope_device)
                            : devenq_fetch_add(&event->refs, -1);
   if (refs != 1 || devenq_exchange(&event->dropped, 1))
      return;

   if (!is_user || devenq_load(&event->tracked))
      devenq_report_change(devenq_index_of(handle), DEVENQ_CHANGE_DROPPED);
   else
      __devenq_event_discard(handle);
}

void __attribute__((overloadable))
set_user_event_status(clk_event_t handle, int status)
{
   global struct devenq_event *event = lookup(handle);
   if (!event || !devenq_is_user_handle(handle) || status > CL_COMPLETE)
      return;

   /* Only a command from an earlier round can be waiting already. The scheduler
    * checks the newer ones against the status itself.
    */
   int unset = CL_SUBMITTED;
   if (__opencl_atomic_compare_exchange_strong(devenq_atomic(&event->status), &unset, status,
                                               memory_order_relaxed, memory_order_relaxed,
                                               memory_scope_device) &&
       event->first_waiter != DEVENQ_NONE)
      devenq_report_change(devenq_index_of(handle), DEVENQ_CHANGE_SET);
}

void __attribute__((overloadable))
capture_event_profiling_info(clk_event_t handle, clk_profiling_info name, global void *value)
{
   global struct devenq_event *event = lookup(handle);
   if (!event || devenq_is_user_handle(handle) || name != CLK_PROFILING_COMMAND_EXEC_TIME || !value)
      return;

   /* Commands complete only while the scheduler runs, so the status holds still. */
   if (event->status <= CL_COMPLETE)
      devenq_event_write_profile(__devenq_tree(), event, value);
   else
      event->profile = value;
}
