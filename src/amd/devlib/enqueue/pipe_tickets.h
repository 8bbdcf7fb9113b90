/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The short protocol of a pipe, for a launch that has one end of it while nothing
 * has the other. tests/models/pipe.pml is a model of this file too.
 *
 * The other end then holds still, and sees nothing until these kernels have ended. So a
 * reservation is one fetch-add on `tickets`, and there is nothing to commit. What
 * does not fit is subtracted again. Until then the count is too high, but as long as
 * everybody asks for multiples of one unit, nobody is misled by that: there is no
 * room for another unit, and anyone can work out what the count should be.
 *
 * The first reservation of a launch therefore opens the counter for its own unit. One
 * with another unit closes it for the rest of the launch, which then goes on with the
 * protocol of pipe_ring.h. Each protocol counts only its own packets, so a position
 * in the ring is the sum of the two counts.
 *
 *                63      32   31   30    26   25                            0
 *    tickets     |  count  |  0  |   turn   |  unit                         |  open
 *                |  count  |  1  |   turn   |  low bits of the true count   |  closed
 *
 * The low half is the state. The turn is the launch's number (see devenq_pipe), and a
 * state from another turn is as good as none. Reading a word that every wave adds to
 * is slow, so `gate` has a copy of an open state, below the other protocol's count.
 */

#pragma once

#include "pipe_ring.h"

#define TICKETS_CLOSED     0x80000000u
#define TICKETS_TURN_SHIFT 26
#define TICKETS_LOW_MASK   ((1u << TICKETS_TURN_SHIFT) - 1)

/* A larger request could leave the count so high that the low bits would not tell the true one. */
#define TICKETS_MAX_WANTED ((TICKETS_LOW_MASK + 1) / PIPE_MAX_CLAIMANTS)

_Static_assert((DEVENQ_PIPE_TURNS + 1) << TICKETS_TURN_SHIFT == TICKETS_CLOSED, "a turn fits");

static inline uint
tickets_open_state(uint turn, uint unit)
{
   return turn << TICKETS_TURN_SHIFT | unit;
}

static inline uint
tickets_closed_state(uint turn, uint count)
{
   return TICKETS_CLOSED | turn << TICKETS_TURN_SHIFT | (count & TICKETS_LOW_MASK);
}

static inline bool
tickets_are_closed(ulong tickets, uint turn)
{
   return ((uint)tickets & ~TICKETS_LOW_MASK) == tickets_closed_state(turn, 0);
}

static inline uint
tickets_turn(ulong tickets)
{
   return (uint)tickets >> TICKETS_TURN_SHIFT & DEVENQ_PIPE_TURNS;
}

/* The true count, unless the counter is open and has passed its limit. */
static inline uint
tickets_count(ulong tickets)
{
   const uint count = tickets >> 32;
   return tickets & TICKETS_CLOSED ? count - ((count - (uint)tickets) & TICKETS_LOW_MASK) : count;
}

/* How much is about to be subtracted from an open counter, which is `over` its limit. */
static inline uint
tickets_excess(ulong tickets, int over)
{
   const uint unit = tickets & TICKETS_LOW_MASK;
   return over > 0 ? (over + unit - 1) / unit * unit : 0;
}

/* The count of an end where no launch has a turn. It is read as constant data. */
static inline uint
tickets_at_rest(global struct devenq_pipe *ring, bool write)
{
   return pipe_header(ring)->tickets[write].value >> 32;
}

/* The first position that this end may not have. */
static inline uint
tickets_limit(global struct devenq_pipe *ring, bool write)
{
   constant struct devenq_pipe *header = pipe_header(ring);

   return tickets_at_rest(ring, !write) +
          (write ? (uint)header->read.tail + header->capacity : (uint)header->write.tail);
}

/* Keeps all who come later in this turn from adding to the counter. */
static inline void
tickets_shut_gate(global struct devenq_pipe *ring, bool write, uint turn)
{
   devenq_store(&ring->gate[write].value, (ulong)tickets_closed_state(turn, 0));
}

/* The count of the other protocol, which moves only once the counter has closed. The
 * acquire pairs with the store in pipe_commit(): whoever sees a count that has moved
 * then sees a closed counter.
 */
static inline uint
tickets_base(global struct devenq_pipe *ring, bool write)
{
   return pipe_load(pipe_end(ring, write), tail, memory_order_acquire);
}

static inline bool
tickets_replace(global struct devenq_pipe *ring, bool write, private ulong *tickets, uint state)
{
   return __opencl_atomic_compare_exchange_strong(
      devenq_atomic(&ring->tickets[write].value), tickets, *tickets >> 32 << 32 | state,
      memory_order_relaxed, memory_order_relaxed, memory_scope_device);
}

/* Opens the counter for this unit, unless somebody else has opened or closed it in this
 * turn, or there is no room. Returns what the gate then has, or is about to have.
 */
static inline ulong
tickets_open(global struct devenq_pipe *ring, bool write, uint turn, uint unit)
{
   const uint base = tickets_base(ring, write), state = tickets_open_state(turn, unit);
   ulong tickets = devenq_load(&ring->tickets[write].value);
   const int room = tickets_limit(ring, write) - base - (uint)(tickets >> 32);

   if (tickets_turn(tickets) != turn && room >= (int)unit &&
       tickets_replace(ring, write, &tickets, state)) {
      tickets = state;
      devenq_store(&ring->gate[write].value, (ulong)base << 32 | state);
   }
   return (ulong)base << 32 | (uint)tickets;
}

/* What the first of `lanes` has. Without `is_wave`, one work-item acts alone; telling LLVM that its
 * value is uniform then saves the branches on it from masking lanes.
 */
static inline uint
tickets_share(ulong lanes, bool is_wave, uint value)
{
   return is_wave ? devenq_read_lane(value, devenq_first_lane(lanes)) : devenq_uniform(value);
}

/* Reserves as many whole units as fit, up to `wanted` packets, if the counter is open for
 * this unit or can be opened. If the span is empty, pipe_tickets_refuse() says why. No counter
 * opens for a unit of 0 or of over TICKETS_MAX_WANTED, but the caller must limit a larger `wanted`.
 *
 * `is_wave` is a constant. With it, all the gathered lanes call with the same arguments
 * and get the same span, which keeps the usual path to scalar instructions.
 */
static inline struct pipe_span
pipe_take_tickets(global struct devenq_pipe *ring, bool write, uint turn, uint unit, uint wanted,
                  bool is_wave)
{
   global ulong *counter = &ring->tickets[write].value;
   const ulong lanes = is_wave ? devenq_ballot(true) : 0;
   const bool leads = !is_wave || !devenq_lanes_below(lanes);
   const uint limit = tickets_limit(ring, write);

   /* The upper bits of a huge unit would pass for those of a turn. */
   const uint state = tickets_open_state(turn, devenq_min(unit, TICKETS_LOW_MASK));
   ulong gate = devenq_load(&ring->gate[write].value), old = 0;

   if (__builtin_expect(tickets_share(lanes, is_wave, gate) != state, false)) {
      if (leads && turn && unit - 1 < TICKETS_MAX_WANTED && !tickets_are_closed(gate, turn))
         gate = tickets_open(ring, write, turn, unit);
      if (tickets_share(lanes, is_wave, gate) != state)
         return (struct pipe_span){0, 0};
   }

   if (leads)
      old = devenq_fetch_add(for_one_lane(counter), (ulong)wanted << 32);

   const uint position = tickets_share(lanes, is_wave, (uint)(gate >> 32) + (uint)(old >> 32));
   const int room = tickets_share(lanes, is_wave, old) & TICKETS_CLOSED ? 0 : limit - position;
   uint count = wanted;

   if (__builtin_expect(room < (int)wanted, false)) {
      count = pipe_fit(room, unit, wanted);
      if (leads) {
         devenq_fetch_add(for_one_lane(counter), (ulong)(count - wanted) << 32);
         tickets_shut_gate(ring, write, turn);
      }
   }
   return (struct pipe_span){position, count};
}

/* For a request that got no tickets. Returns true if there is no room for its unit.
 * Otherwise the counter is closed on return, and the other protocol is to decide. An
 * exchange fails only when another reservation has advanced, so nobody is waited for.
 */
static inline bool
pipe_tickets_refuse(global struct devenq_pipe *ring, bool write, uint turn, uint unit)
{
   if (tickets_are_closed(devenq_load(&ring->tickets[write].value), turn))
      return false;

   const uint limit = tickets_limit(ring, write) - tickets_base(ring, write);
   ulong tickets = devenq_load(&ring->tickets[write].value);

   while (!tickets_are_closed(tickets, turn)) {
      /* No count passes its limit between turns, so only an open counter has an excess. */
      uint count = tickets >> 32;
      count -= tickets_excess(tickets, count - limit);
      if ((int)(limit - count) < (int)unit)
         return true;

      /* The adds have to stop, or the exchange might never get its chance. */
      tickets_shut_gate(ring, write, turn);
      if (tickets_replace(ring, write, &tickets, tickets_closed_state(turn, count)))
         break;
   }
   return false;
}
