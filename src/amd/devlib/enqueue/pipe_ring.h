/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The full protocol of a pipe, which lets writers and readers run at once. One work-item
 * runs it on behalf of many, and both ends run the same.
 * tests/models/pipe.pml is a model of this file.
 *
 *    read.tail     read.head        write.tail      write.head     read.tail + capacity
 *        |  being read  |    readable    | being written |      free      |
 *
 * A reservation is three fetch-adds. It adds to `demand`, which tells it whether
 * it fits below the limit that the other end's tail sets; it adds to `head`,
 * which gives it its place; and in the end it adds to `committed`. Whoever makes
 * `committed` equal the head moves the tail. What does not fit is taken back out
 * of `demand`, and the head never knows of it.
 *
 * Until then, `demand` is too high. That misleads nobody who asks for as much as
 * the one who did not fit, but a smaller reservation might yet fit, and it may
 * not wait to find out. It takes its place by compare-and-swap, and thereby
 * closes the head to fetch-adds, whose room it may have taken. Those follow it
 * to the compare-and-swap, and the last to leave opens the head again.
 */

#pragma once

#include "abi/pipe.h"
#include "builtins/wave.h"

/* An open head is the top half of its word. A closed one is the 31 bits at the
 * bottom, where the fetch-adds do not reach.
 */
#define PIPE_HEAD_SHIFT  32
#define PIPE_HEAD_CLOSED 0x80000000u

/* More than the waves that any GPU holds at once. */
#define PIPE_MAX_CLAIMANTS 16384

/* The address for an atomic that only one lane makes. */
static inline global ulong *
for_one_lane(global void *word)
{
   return (global ulong *)((global uchar *)word + devenq_hidden_zero());
}

#define pipe_load(end, field, order)                                                               \
   __opencl_atomic_load(devenq_atomic(&(end)->field), order, memory_scope_device)
#define pipe_add(end, field, value, order)                                                         \
   __opencl_atomic_fetch_add(devenq_atomic(for_one_lane(&(end)->field)), value, order,             \
                             memory_scope_device)

/* Consecutive packets. A position is the low bits of a counter. */
struct pipe_span {
   uint position;
   uint count;
};

/* For the fields that only the host writes. As constant data, one load serves on both
 * sides of a fence.
 */
static inline constant struct devenq_pipe *
pipe_header(global struct devenq_pipe *ring)
{
   return (constant struct devenq_pipe *)(ulong)ring;
}

static inline global struct devenq_pipe_end *
pipe_end(global struct devenq_pipe *ring, bool write)
{
   return write ? &ring->write : &ring->read;
}

static inline uint
pipe_head_position(ulong head)
{
   return head & PIPE_HEAD_CLOSED ? head : head >> PIPE_HEAD_SHIFT;
}

/* Widens a head to 64 bits, given a `committed` that is within a capacity of it. */
static inline ulong
pipe_head_count(ulong head, ulong committed)
{
   return committed - ((int)(((uint)committed - pipe_head_position(head)) << 1) >> 1);
}

/* The packets that `head` says are reserved. It must have been read with acquire order. */
static inline ulong
pipe_reserved(global struct devenq_pipe_end *end, ulong head)
{
   return pipe_head_count(head, pipe_load(end, committed, memory_order_relaxed));
}

/* How much of `wanted` fits in `room`, in whole units. */
static inline uint
pipe_fit(long room, uint unit, uint wanted)
{
   if (room >= wanted)
      return wanted;

   /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a lane that wants nothing never leads */
   return room < unit ? 0 : (uint)room - (uint)room % unit;
}

/* Whether a `demand` that has just left no room for `unit` can be believed. */
static inline bool
pipe_refusal_holds(global struct devenq_pipe_end *end, uint unit)
{
   /* Pairs with pipe_note_size() of those that are in that demand. */
   devenq_fence(memory_order_acquire, memory_scope_device);
   return unit >= devenq_load(&end->largest);
}

/* `largest` may be old, as it only grows. */
static inline void
pipe_note_size(global struct devenq_pipe_end *end, uint unit, uint largest)
{
   if (unit == 1)
      return;

   if (unit > largest) {
      __opencl_atomic_fetch_max(devenq_atomic(&end->largest), unit, memory_order_relaxed,
                                memory_scope_device);
   }

   /* Pairs with pipe_refusal_holds() of those that see our demand. */
   devenq_fence(memory_order_release, memory_scope_device);
}

/* An exchange fails only when another reservation has advanced, so nobody is
 * waited for. Its order pairs with pipe_reopen(), which must see our demand.
 */
static inline struct pipe_span
pipe_claim_closed(global struct devenq_pipe_end *end, ulong limit, uint unit, uint wanted)
{
   ulong head = pipe_load(end, head, memory_order_seq_cst);
   struct pipe_span span;

   do {
      span.position = pipe_head_position(head);
      span.count = pipe_fit(limit - pipe_reserved(end, head), unit, wanted);
   } while (span.count &&
            !__opencl_atomic_compare_exchange_strong(
               devenq_atomic(&end->head), &head, (span.position + span.count) | PIPE_HEAD_CLOSED,
               memory_order_seq_cst, memory_order_seq_cst, memory_scope_device));

   return span;
}

/* When demand equals the head, nobody is left who was promised room before the
 * head closed. The orders pair with the others who leave: the last sees them all.
 */
static inline void
pipe_reopen(global struct devenq_pipe_end *end)
{
   ulong head = pipe_load(end, head, memory_order_seq_cst);

   if ((head & PIPE_HEAD_CLOSED) &&
       pipe_load(end, demand, memory_order_seq_cst) == pipe_reserved(end, head)) {
      __opencl_atomic_compare_exchange_strong(devenq_atomic(&end->head), &head,
                                              head << PIPE_HEAD_SHIFT, memory_order_seq_cst,
                                              memory_order_relaxed, memory_scope_device);
   }
}

/* Reserves as many whole units as fit, up to `wanted` packets. Those who use the
 * packets must first call pipe_acquire(). `lead` is how many more packets the other
 * end has moved with tickets than this one.
 */
static inline struct pipe_span
pipe_claim(global struct devenq_pipe *ring, bool write, uint lead, uint unit, uint wanted)
{
   global struct devenq_pipe_end *end = pipe_end(ring, write);
   const uint other_tail = pipe_load(pipe_end(ring, !write), tail, memory_order_relaxed);
   const ulong own_tail = pipe_load(end, tail, memory_order_relaxed);
   const uint largest = unit > 1 ? devenq_load(&end->largest) : 1;
   struct pipe_span span = {0, 0};

   const int room = other_tail + lead + (write ? pipe_header(ring)->capacity : 0) - (uint)own_tail;
   const ulong limit = own_tail + room;

   /* Looking first keeps those who retry from holding `demand` too high for ever. They
    * cannot do that where there is room for all of them, and the word is a hot one.
    */
   const bool is_roomy = room / PIPE_MAX_CLAIMANTS >= (int)wanted;
   if (!is_roomy && (long)(limit - pipe_load(end, demand, memory_order_relaxed)) < unit) {
      /* The acquire pairs with pipe_commit(), as pipe_reserved() needs. */
      if (pipe_refusal_holds(end, unit) ||
          (long)(limit - pipe_reserved(end, pipe_load(end, head, memory_order_acquire))) < unit)
         return span;
   }

   pipe_note_size(end, unit, largest);
   span.count = pipe_fit(limit - pipe_add(end, demand, wanted, memory_order_relaxed), unit, wanted);

   bool closed = span.count < wanted && !pipe_refusal_holds(end, unit);
   if (!closed && span.count) {
      ulong head = pipe_add(end, head, (ulong)span.count << PIPE_HEAD_SHIFT, memory_order_relaxed);
      span.position = head >> PIPE_HEAD_SHIFT;
      closed = head & PIPE_HEAD_CLOSED;
   }

   if (__builtin_expect(closed || span.count < wanted, false)) {
      if (closed)
         span = pipe_claim_closed(end, limit, unit, wanted);

      /* Pairs with pipe_reopen() of the others who leave. */
      if (span.count < wanted)
         pipe_add(end, demand, -(ulong)(wanted - span.count), memory_order_seq_cst);

      pipe_reopen(end);
   }

   return span;
}

/* Through the tail that pipe_claim() read, this pairs with the other end's pipe_release(). */
static inline void
pipe_acquire(void)
{
   devenq_fence(memory_order_acquire, memory_scope_device);
}

/* Through pipe_commit(), this pairs with the other end's pipe_acquire(). */
static inline void
pipe_release(void)
{
   devenq_fence(memory_order_release, memory_scope_device);
}

/* Commits `count` packets, among which are those of `span`. Those who used them must
 * first have called pipe_release().
 */
static inline void
pipe_commit(global struct devenq_pipe *ring, bool write, uint count, struct pipe_span span)
{
   global struct devenq_pipe_end *end = pipe_end(ring, write);

   /* Pairs with the earlier committers' pipe_release(): we publish their packets
    * too, and the head that we read must include their reservations.
    */
   ulong committed = pipe_add(end, committed, count, memory_order_acquire) + count;

   /* The head is no less than the span's end, which often saves looking at it. */
   if ((int)((span.position + span.count - (uint)committed) << 1) > 0)
      return;

   /* A slow store can bury a later tail, so look again after it. The orders pair
    * with the later committer's store: either that comes last, or we see its count.
    */
   while (pipe_head_count(pipe_load(end, head, memory_order_relaxed), committed) == committed) {
      ulong published = committed;

      __opencl_atomic_store(devenq_atomic(&end->tail), published, memory_order_seq_cst,
                            memory_scope_device);
      committed = pipe_load(end, committed, memory_order_seq_cst);
      if (committed == published)
         break;
   }
}
