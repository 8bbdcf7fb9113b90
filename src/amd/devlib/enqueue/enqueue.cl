/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Enqueueing kernels and markers.
 *
 * A wave claims its wraps with one atomic, and needs no other to publish them:
 * claim n of a queue is entry n of that queue's submitted list, and the
 * scheduler reads the list only after the kernel has ended. A claim cannot be
 * given back, so everything is checked before it is made.
 */

#include "builtins/hidden.h"
#include "event.h"
#include "ndrange.h"

/* What the first half of an enqueue hands to the second. */
union ticket {
   struct {
      uint wrap;
      int position; /* in the submitted list, or a CLK_* error */
   };
   ulong bits;
};

static union ticket
refuse(int error)
{
   return (union ticket){.position = error};
}

queue_t __attribute__((overloadable))
get_default_queue(void)
{
   global struct devenq_tree *tree = __devenq_tree();
   return __builtin_astype(tree ? devenq_setup(tree)->default_queue : 0, queue_t);
}

static uint
find_queue(queue_t queue)
{
   global struct devenq_tree *tree = __devenq_tree();
   uint index = DEVENQ_NONE;

#pragma nounroll
   for (uint i = 0; tree && i < devenq_setup(tree)->num_queues; i++) {
      if (devenq_setup(tree)->queues[i].handle == __builtin_astype(queue, ulong))
         index = i;
   }
   return index;
}

static int
check_events(uint num_waits, const clk_event_t *waits, clk_event_t *event_ret)
{
   if (!num_waits != !waits)
      return CLK_INVALID_EVENT_WAIT_LIST;
   if (num_waits > DEVENQ_MAX_WAITS)
      return CLK_OUT_OF_RESOURCES;

   for (uint i = 0; i < num_waits; i++) {
      if (__devenq_event_index(waits[i]) == DEVENQ_NONE)
         return CLK_INVALID_EVENT_WAIT_LIST;
   }
   return event_ret && !__devenq_event_available() ? CLK_EVENT_ALLOCATION_FAILURE : CLK_SUCCESS;
}

static union ticket
claim_wrap(uint queue)
{
   global struct devenq_tree *tree = __devenq_tree();
   union ticket ticket = refuse(CLK_DEVICE_QUEUE_FULL);

   /* Lanes may name different queues. */
   const uint num_queues = devenq_setup(tree)->num_queues;
   __builtin_assume(num_queues);
#pragma nounroll
   for (uint i = 0; i < num_queues; i++) {
      const struct devenq_claim claim =
         devenq_pool_claim(&tree->queues[i].wraps, devenq_setup(tree)->free_wraps, i == queue);

      if (claim.index != DEVENQ_NONE) {
         ticket.wrap = claim.index;
         ticket.position = claim.position;
      }
   }
   return ticket;
}

/* Places the local arguments after the block's own variables, each aligned for
 * the largest type that fits in it. Returns the total, or a CLK_* error.
 */
static inline __attribute__((always_inline)) int
lay_out_locals(uint block, uint num_locals, private const size_t *sizes, global ushort *offsets)
{
   uint end = devenq_setup(__devenq_tree())->blocks[block].local_B;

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
payload(uint wrap)
{
   return (global uchar *)(devenq_wrap(__devenq_tree(), wrap) + 1);
}

/* Returns false if no event was left after all. */
static bool
attach_events(uint index, uint num_waits, const clk_event_t *waits, clk_event_t *event_ret)
{
   global struct devenq_tree *tree = __devenq_tree();
   global struct devenq_wrap *wrap = devenq_wrap(tree, index);

   /* This comes before the new event is returned, as that may overwrite the list. */
   for (uint i = 0; i < num_waits; i++) {
      const uint waited = __builtin_astype(waits[i], ulong) & DEVENQ_HANDLE_INDEX_MASK;
      devenq_waits(tree, index)->events[i] = waited;
      devenq_store(&devenq_setup(tree)->events[waited].tracked, 1);
   }

   uint scope = __devenq_item()->scope;
   bool has_event = false;
   if (event_ret) {
      const clk_event_t event = __devenq_event_create(false);
      has_event = event != CLK_NULL_EVENT;
      if (has_event) {
         *event_ret = event;
         scope = __builtin_astype(event, ulong) & DEVENQ_HANDLE_INDEX_MASK;
      }
   }

   const bool ok = has_event || !event_ret;
   wrap->scope = scope;
   wrap->owns_scope = has_event;
   wrap->num_waits = ok ? num_waits : 0;
   return ok;
}

/* If other work-items took the last events since the check, the wrap goes in as a
 * marker that does nothing, and the scheduler frees it.
 */
static int
publish(union ticket ticket, struct devenq_entry entry, uint num_waits, const clk_event_t *waits,
        clk_event_t *event_ret)
{
   const bool ok = attach_events(ticket.wrap, num_waits, waits, event_ret);

   entry.wrap = ticket.wrap;
   entry.bucket = ok ? entry.bucket : (ushort)DEVENQ_NONE;
   devenq_setup(__devenq_tree())->submitted[ticket.position] = entry;
   return ok ? CLK_SUCCESS : CLK_EVENT_ALLOCATION_FAILURE;
}

#define ENQUEUE_PARAMS                                                                             \
   uint block, private const ndrange_t *range, uint uniform, uint traits, const void *captures,    \
      uint captures_B, private const size_t *sizes
#define ENQUEUE_ARGS block, range, uniform, traits, captures, captures_B, sizes
#define EVENT_PARAMS uint num_waits, const clk_event_t *waits, clk_event_t *event_ret
#define EVENT_ARGS   num_waits, waits, event_ret

static inline __attribute__((always_inline)) union ticket
prepare(uint num_locals, queue_t queue, ENQUEUE_PARAMS, EVENT_PARAMS)
{
   const uint index = find_queue(queue);
   if (index == DEVENQ_NONE)
      return refuse(CLK_INVALID_QUEUE);

   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   const uint group_size = devenq_volume(g.local_size);
   if (!g.valid ||
       (group_size > DEVENQ_BASE_GROUP_SIZE && group_size > __devenq_block_group_size(block)))
      return refuse(CLK_INVALID_NDRANGE);

   const int local_B = num_locals ? lay_out_locals(block, num_locals, sizes, NULL) : 0;
   const int error = local_B < 0 ? local_B : check_events(EVENT_ARGS);
   if (error)
      return refuse(error);

   const union ticket ticket = claim_wrap(index);
   if (ticket.position >= 0)
      __builtin_memcpy((global uint4 *)payload(ticket.wrap), (const ulong *)captures, captures_B);
   return ticket;
}

/* The result is exact unless it is far too large to pack. */
static uint
count_items(struct devenq_geometry g)
{
   return g.num_groups <= DEVENQ_MAX_PACKED_ITEMS ? devenq_volume(g.global_size) : UINT_MAX;
}

static inline __attribute__((always_inline)) int
submit(uint num_locals, union ticket ticket, ENQUEUE_PARAMS, EVENT_PARAMS)
{
   if (ticket.position < 0)
      return ticket.position;

   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   __private const size_t *offset = range->globalWorkOffset;
   global struct devenq_wrap *wrap = devenq_wrap(__devenq_tree(), ticket.wrap);

   wrap->sizes = (struct devenq_dispatch_sizes){
      .local_size = {g.local_size.x, g.local_size.y, g.local_size.z},
      .global_size = {g.global_size.x, g.global_size.y, g.global_size.z},
   };
   wrap->offset = (struct devenq_dispatch_offset){
      .work_dim = range->workDimension,
      .offset = {offset[0], offset[1], offset[2]},
   };
   for (uint i = 0; i < 3; i++)
      wrap->offset_hi[i] = offset[i] >> 32;

   global ushort *offsets = (global ushort *)payload(ticket.wrap) + (captures_B + 1) / 2;
   __builtin_assume(offsets);
   struct devenq_entry entry = {
      .bucket = DEVENQ_BUCKET(block, devenq_shape_of(devenq_volume(g.local_size))),
      .groups = g.num_groups,
      .spawns = !!(traits & DEVENQ_BLOCK_SPAWNS),
   };

   if (traits & DEVENQ_BLOCK_IS_TASK) {
      const uint items = count_items(g);

      wrap->task = traits >> DEVENQ_BLOCK_TASK_SHIFT;
      entry.task = (traits >> DEVENQ_BLOCK_TASK_SHIFT) % DEVENQ_TASK_CLASSES;
      if (traits & DEVENQ_BLOCK_IN_PLACE && items <= DEVENQ_MAX_IN_PLACE_ITEMS)
         entry.items = items;

      if (2 * devenq_volume(g.local_size) <= devenq_wave_size() &&
          items <= DEVENQ_MAX_PACKED_ITEMS) {
         entry.bucket = entry.task;
         entry.groups = items;
      }
   } else {
      entry.local_16B = (lay_out_locals(block, num_locals, sizes, offsets) + 15) / 16;
   }
   return publish(ticket, entry, EVENT_ARGS);
}

#define DEFINE_ENQUEUE(n)                                                                          \
   ulong __enqueue_prep_##n(queue_t queue, ENQUEUE_PARAMS, EVENT_PARAMS)                           \
   {                                                                                               \
      return prepare(n, queue, ENQUEUE_ARGS, EVENT_ARGS).bits;                                     \
   }                                                                                               \
   int __enqueue_internal_##n(ulong ticket, ENQUEUE_PARAMS)                                        \
   {                                                                                               \
      return submit(n, (union ticket){.bits = ticket}, ENQUEUE_ARGS, 0, NULL, NULL);               \
   }                                                                                               \
   int __enqueue_internal_##n##_events(ulong ticket, ENQUEUE_PARAMS, EVENT_PARAMS)                 \
   {                                                                                               \
      return submit(n, (union ticket){.bits = ticket}, ENQUEUE_ARGS, EVENT_ARGS);                  \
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

/* All that an enqueue needs of its work-item. The lowering's outline_enqueues.c passes it on. */
uint
__devenq_scope(void)
{
   return __devenq_item()->scope;
}

void
__devenq_set_scope(uint scope)
{
   __devenq_item()->scope = scope;
}

int
__enqueue_marker(queue_t queue, EVENT_PARAMS)
{
   const uint index = find_queue(queue);
   if (index == DEVENQ_NONE)
      return CLK_INVALID_QUEUE;

   const int error = num_waits ? check_events(EVENT_ARGS) : CLK_INVALID_EVENT_WAIT_LIST;
   if (error || !event_ret)
      return error;

   const union ticket ticket = claim_wrap(index);
   if (ticket.position < 0)
      return ticket.position;

   return publish(ticket, (struct devenq_entry){.bucket = (ushort)DEVENQ_NONE}, EVENT_ARGS);
}

/* The lowering calls this after each enqueue, so that the host can tell the application. */
void
__devenq_note_refusal(int status, uint line, uint is_ignored)
{
   if (__builtin_expect(status >= 0, true))
      return;

   global struct devenq_refusals *refusals = &__devenq_tree()->refusals;
   global struct devenq_refusal_count *kind = is_ignored ? &refusals->ignored : &refusals->handled;

   /* Calls that go on failing must not make the count wrap. */
   if ((is_ignored || status == CLK_DEVICE_QUEUE_FULL || status == CLK_EVENT_ALLOCATION_FAILURE) &&
       devenq_load(&kind->count) < INT_MAX && !devenq_take_number(&kind->count, true)) {
      kind->line = line;
      kind->status = status;
   }
}
