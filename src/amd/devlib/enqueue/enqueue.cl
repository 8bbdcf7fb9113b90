/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Enqueueing kernels and markers.
 *
 * A command with no wait list goes straight on the open stack. One with a wait list is parked, and
 * the scheduler moves it to the stack when it is ready. A wrap cannot be given back, so everything
 * else that can fail is done before it is claimed.
 */

#include "event.h"
#include "ndrange.h"
#include "stack.h"

/* What the first half of an enqueue hands to the second. */
union ticket {
   struct {
      uint offset_B; /* of the wrap */
      int scope;     /* for the wrap, or a CLK_* error */
   };
   ulong bits;
};

#define ENQUEUE_PARAMS                                                                             \
   uint block, private const ndrange_t *range, uint uniform, uint traits, const void *captures,    \
      uint captures_B, private const size_t *sizes
#define ENQUEUE_ARGS block, range, uniform, traits, captures, captures_B, sizes
#define EVENT_PARAMS uint num_waits, const clk_event_t *waits, clk_event_t *event_ret
#define EVENT_ARGS   num_waits, waits, event_ret

static union ticket
refuse(int error)
{
   return (union ticket){.scope = error};
}

queue_t __attribute__((overloadable))
get_default_queue(void)
{
   return __builtin_astype(devenq_setup(__devenq_tree())->default_queue, queue_t);
}

static bool
is_queue(queue_t queue)
{
   constant struct devenq_setup *setup = devenq_setup(__devenq_tree());
   const ulong handle = __builtin_astype(queue, ulong);
   bool is_known = handle == setup->default_queue;

#pragma nounroll
   for (uint i = 0; !is_known && i < setup->num_queues; i++)
      is_known = handle == setup->queues[i];
   return is_known && handle;
}

static int
check_waits(uint num_waits, const clk_event_t *waits)
{
   if (!num_waits != !waits)
      return CLK_INVALID_EVENT_WAIT_LIST;
   if (num_waits > DEVENQ_MAX_WAITS)
      return CLK_OUT_OF_RESOURCES;

   for (uint i = 0; i < num_waits; i++) {
      if (__devenq_event_index(waits[i]) == DEVENQ_NONE)
         return CLK_INVALID_EVENT_WAIT_LIST;
   }
   return CLK_SUCCESS;
}

/* Claims a wrap to park, and puts the wait list in it. */
static DEVENQ_INLINE struct devenq_wrap_claim
park(struct devenq_command command, bool is_marker, uint num_waits, const clk_event_t *waits)
{
   const struct devenq_view view = devenq_own_view();
   constant struct devenq_setup *setup = devenq_setup(view.tree);
   const struct devenq_claim claim =
      devenq_claim_from(view, parked, num_parked, setup->store.free_parked,
                        setup->wrap_B + sizeof(struct devenq_waits));
   if (claim.value == DEVENQ_NONE)
      return (struct devenq_wrap_claim){false, 0};

   global struct devenq_waits *list = devenq_waits(view.tree, claim.value);

   setup->store.new_parked[claim.number] = claim.value;
   devenq_wrap(view.tree, claim.value)->entry =
      (struct devenq_entry){.num_units = command.num_units, .bucket = command.bucket};
   list->is_marker = is_marker;
   list->num_events = num_waits;

   for (uint i = 0; i < num_waits; i++) {
      list->events[i] = devenq_index_of(waits[i]);
      devenq_store(&setup->store.events[devenq_index_of(waits[i])].tracked, true);
   }
   return (struct devenq_wrap_claim){true, claim.value};
}

/* Claims the command's event, if it is to have one, and then its wrap. */
static DEVENQ_INLINE union ticket
claim(struct devenq_command command, bool is_marker, EVENT_PARAMS)
{
   const clk_event_t event = event_ret ? __devenq_event_create(false) : CLK_NULL_EVENT;
   if (event_ret && event == CLK_NULL_EVENT)
      return refuse(CLK_EVENT_ALLOCATION_FAILURE);

   const struct devenq_wrap_claim wrap = num_waits ? park(command, is_marker, num_waits, waits)
                                                   : devenq_push(devenq_own_view(), command, false);
   if (!wrap.is_granted) {
      if (event_ret)
         __devenq_event_discard(event);
      return refuse(CLK_DEVICE_QUEUE_FULL);
   }

   /* This comes after the wait list has been read, as it may overwrite that list. */
   if (event_ret)
      *event_ret = event;

   const uint scope =
      event_ret ? devenq_index_of(event) | DEVENQ_OWN_SCOPE : __devenq_item()->scope;
   return (union ticket){.offset_B = wrap.offset_B, .scope = scope};
}

/* Writes all of a wrap but its entry, 16 bytes at a time. The new command, or its event, then
 * counts in the scope of the work-item that enqueued it.
 */
static DEVENQ_INLINE int
publish(union ticket ticket, struct devenq_wrap wrap)
{
   const union {
      struct devenq_wrap wrap;
      uint4 parts[sizeof(wrap) / sizeof(uint4)];
   } from = {wrap};

#pragma unroll
   for (uint i = 1; i < sizeof(wrap) / sizeof(uint4); i++)
      ((global uint4 *)devenq_wrap(__devenq_tree(), ticket.offset_B))[i] = from.parts[i];

   /* A trap would end the wave before it had added its count to the scope. */
   const uint scope = __devenq_item()->scope;
   if (!__devenq_can_trap())
      __devenq_item()->num_enqueued++;
   else if (scope != DEVENQ_NO_SCOPE)
      devenq_fetch_add(&devenq_setup(__devenq_tree())->store.events[scope].pending, 1);
   return CLK_SUCCESS;
}

/* Places the local arguments after the block's own variables, each aligned for
 * the largest type that fits in it. Returns the total, or a CLK_* error.
 */
static DEVENQ_INLINE int
lay_out_locals(uint block, uint num_locals, private const size_t *sizes, global ushort *offsets)
{
   if (!num_locals)
      return 0;

   uint end = devenq_block_info(__devenq_tree(), block)->local_B;

#pragma unroll
   for (uint i = 0; i < num_locals; i++) {
      if (!sizes[i])
         return CLK_INVALID_ARG_SIZE;
      if (sizes[i] > DEVENQ_MAX_LOCAL_B)
         return CLK_OUT_OF_RESOURCES;

      const uint alignment =
         devenq_min(0x80000000u >> __builtin_clz((uint)sizes[i]), (uint)sizeof(long16));
      end = (end + alignment - 1) & -alignment;
      if (offsets)
         offsets[i] = end;
      end += sizes[i];
   }
   return end > DEVENQ_MAX_LOCAL_B ? CLK_OUT_OF_RESOURCES : end;
}

static global uchar *
payload(union ticket ticket)
{
   return (global uchar *)(devenq_wrap(__devenq_tree(), ticket.offset_B) + 1);
}

static DEVENQ_INLINE struct devenq_command
describe(uint block, uint traits, struct devenq_geometry g, uint local_B)
{
   struct devenq_command command = {
      .num_units = g.num_groups,
      .bucket = DEVENQ_BUCKET(block, devenq_shape_of(devenq_volume(g.local_size))),
      .rows = g.local_size.y * g.local_size.z,
      .local_B = local_B,
   };

   /* The count of work-items is exact unless it is far too large to pack. */
   if (traits & DEVENQ_BLOCK_IS_TASK && g.num_groups <= DEVENQ_MAX_PACKED_ITEMS) {
      const uint items = devenq_volume(g.global_size);

      if (traits & DEVENQ_BLOCK_IN_PLACE && items <= DEVENQ_MAX_IN_PLACE_ITEMS)
         command.in_place_items = items;

      if (2 * devenq_volume(g.local_size) <= devenq_wave_size() &&
          items <= DEVENQ_MAX_PACKED_ITEMS) {
         command.bucket = (traits >> DEVENQ_BLOCK_TASK_SHIFT) % DEVENQ_TASK_CLASSES;
         command.num_units = items;
      }
   }
   command.task = traits >> DEVENQ_BLOCK_TASK_SHIFT;
   return command;
}

static DEVENQ_INLINE union ticket
prepare(uint num_locals, queue_t queue, ENQUEUE_PARAMS, EVENT_PARAMS)
{
   __private const size_t *size = range->globalWorkSize;
   __devenq_item()->range_was_empty = !size[0] || !size[1] || !size[2];

   if (!is_queue(queue))
      return refuse(CLK_INVALID_QUEUE);

   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   const uint group_size = devenq_volume(g.local_size);
   if (!g.valid ||
       (group_size > DEVENQ_BASE_GROUP_SIZE && group_size > __devenq_block_group_size(block)))
      return refuse(CLK_INVALID_NDRANGE);

   const int local_B = lay_out_locals(block, num_locals, sizes, NULL);
   const int error = local_B < 0 ? local_B : check_waits(num_waits, waits);
   if (error)
      return refuse(error);

   const union ticket ticket = claim(describe(block, traits, g, local_B), false, EVENT_ARGS);
   if (ticket.scope >= 0)
      __builtin_memcpy((global uint4 *)payload(ticket), (const ulong *)captures, captures_B);
   return ticket;
}

static DEVENQ_INLINE int
submit(uint num_locals, union ticket ticket, ENQUEUE_PARAMS)
{
   if (ticket.scope < 0)
      return ticket.scope;

   global ushort *offsets = (global ushort *)payload(ticket) + (captures_B + 1) / 2;
   __builtin_assume(offsets);

   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   const struct devenq_command command =
      describe(block, traits, g, lay_out_locals(block, num_locals, sizes, offsets));
   __private const size_t *offset = range->globalWorkOffset;
   const struct devenq_wrap wrap = {
      .sizes = {.local_size = {g.local_size.x, g.local_size.y, g.local_size.z},
                .global_size = {g.global_size.x, g.global_size.y, g.global_size.z}},
      .offset = {range->workDimension, {offset[0], offset[1], offset[2]}},
      .offset_hi = {offset[0] >> 32, offset[1] >> 32, offset[2] >> 32},
      .scope = ticket.scope,
      .task = command.task,
      .in_place_items = command.in_place_items,
      .local_B = command.local_B,
   };
   return publish(ticket, wrap);
}

#define DEFINE_ENQUEUE(n)                                                                          \
   ulong __enqueue_prep_##n(queue_t queue, ENQUEUE_PARAMS, EVENT_PARAMS)                           \
   {                                                                                               \
      return prepare(n, queue, ENQUEUE_ARGS, EVENT_ARGS).bits;                                     \
   }                                                                                               \
   int __enqueue_internal_##n(ulong ticket, ENQUEUE_PARAMS)                                        \
   {                                                                                               \
      return submit(n, (union ticket){.bits = ticket}, ENQUEUE_ARGS);                              \
   }

DEFINE_ENQUEUE(0)
DEFINE_ENQUEUE(1)
DEFINE_ENQUEUE(2)
DEFINE_ENQUEUE(3)
DEFINE_ENQUEUE(4)
DEFINE_ENQUEUE(5)
DEFINE_ENQUEUE(6)
DEFINE_ENQUEUE(7)
DEFINE_ENQUEUE(8)
DEFINE_ENQUEUE(9)
DEFINE_ENQUEUE(10)

/* An enqueue that lower/outline_enqueues.c has moved to a shared function needs this much of its
 * work-item, and leaves it to the caller to count the command.
 */
#define CONTEXT_IN_PLACE (1u << 31)

uint
__devenq_get_context(void)
{
   return __devenq_item()->scope | (__devenq_item()->is_in_place ? CONTEXT_IN_PLACE : 0);
}

void
__devenq_set_context(uint context)
{
   __devenq_item()->scope = context % DEVENQ_OWN_SCOPE;
   __devenq_item()->num_enqueued = 0;
   __devenq_item()->is_in_place = context >= CONTEXT_IN_PLACE;
}

void
__devenq_count_command(int status)
{
   __devenq_item()->num_enqueued += status == CLK_SUCCESS && !__devenq_can_trap();
}

int
__enqueue_marker(queue_t queue, EVENT_PARAMS)
{
   __devenq_item()->range_was_empty = false;
   if (!is_queue(queue))
      return CLK_INVALID_QUEUE;

   const int error = num_waits ? check_waits(num_waits, waits) : CLK_INVALID_EVENT_WAIT_LIST;
   if (error || !event_ret)
      return error;

   const union ticket ticket = claim((struct devenq_command){0}, true, EVENT_ARGS);
   return ticket.scope < 0 ? ticket.scope
                           : publish(ticket, (struct devenq_wrap){.scope = ticket.scope});
}

/* The lowering calls this after each enqueue, so that the host can tell the application. */
void
__devenq_note_refusal(int status, uint line, uint is_ignored)
{
   /* A range with no work-items loses no work, and programs enqueue empty parts without looking. */
   if (__builtin_expect(status >= 0, true) || __devenq_item()->range_was_empty)
      return;

   global struct devenq_refusals *refusals = &__devenq_tree()->claims.refusals;
   global struct devenq_refusal_count *kind = is_ignored ? &refusals->ignored : &refusals->handled;

   /* Calls that go on failing must not make the count wrap. */
   if ((is_ignored || status == CLK_DEVICE_QUEUE_FULL || status == CLK_EVENT_ALLOCATION_FAILURE) &&
       devenq_load(&kind->count) < INT_MAX && !devenq_take_number(&kind->count, true)) {
      kind->line = line;
      kind->status = status;
   }
}
