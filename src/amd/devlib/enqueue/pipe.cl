/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The pipe built-ins, under the names that clang calls. They gather the requests
 * of a wave or a work-group, so that one work-item runs the protocol for all: that
 * of pipe_tickets.h if it can, and else that of pipe_ring.h.
 *
 * Clang passes each the packet type's size and alignment, which are constants
 * once these are inlined. Where lanes take turns, the loop is
 * uniform: in a loop that lanes leave one by one, LLVM may move a ballot to where
 * they meet again.
 */

#include "builtins/hidden.h"
#include "pipe_tickets.h"

/* A kernel's pipe argument, which has the launch's turn in its low bits. */
typedef global uchar *pipe_argument;

/* A reservation is a pipe_span with a flag in its count. One that failed has a count of 0. */
#define NO_COMMIT    0x80000000u
#define EMPTY_SPAN   ((struct pipe_span){0, NO_COMMIT})
#define INVALID_SPAN ((struct pipe_span){0, 0})

/* A reserve_id_t has the bits inverted, because CLK_NULL_RESERVE_ID has all of them set. */
static reserve_id_t
id_of(struct pipe_span span)
{
   return __builtin_astype(~span.position | (ulong)~span.count << 32, reserve_id_t);
}

static struct pipe_span
span_of(reserve_id_t id)
{
   ulong bits = __builtin_astype(id, ulong);
   return (struct pipe_span){~(uint)bits, ~(uint)(bits >> 32)};
}

static uint
packets_of(struct pipe_span span)
{
   return span.count & ~NO_COMMIT;
}

static bool
needs_commit(struct pipe_span span)
{
   return (int)span.count > 0;
}

__attribute__((overloadable)) bool
is_valid_reserve_id(reserve_id_t id)
{
   return span_of(id).count;
}

static uint
turn_of(pipe_argument p)
{
   return (ulong)p & DEVENQ_PIPE_TURNS;
}

static global struct devenq_pipe *
ring_of(pipe_argument p)
{
   return (global struct devenq_pipe *)__builtin_align_down(p, 2 * DEVENQ_PIPE_WRITE_END);
}

/* The header's packet_B and, above it, slot_mask. LLVM would not merge the loads of the two. */
static ulong
layout_of(pipe_argument p)
{
   DEVENQ_ASSERT_OFFSET(devenq_pipe, slot_mask, 4);
   return *(constant ulong *)&pipe_header(ring_of(p))->packet_B;
}

/* A kernel whose packets are larger than the pipe's would run off its end. This is zero for such a
 * kernel, and else all ones. Applying a mask takes one scalar instruction, and a bool up to four.
 */
static uint
fit_mask(pipe_argument p, uint size_B)
{
   /* Both sizes are small. LLVM would turn a shift by 31 back into a bool. */
   return (int)(devenq_min(size_B, DEVENQ_PIPE_MAX_PACKET_B + 1u) - 1 - (uint)layout_of(p)) >> 16;
}

static bool
packet_fits(pipe_argument p, uint size_B)
{
   return size_B <= (uint)layout_of(p);
}

static uint
usable_turn(pipe_argument p, uint size_B)
{
   return turn_of(p) & fit_mask(p, size_B);
}

static bool
can_ever_fit(pipe_argument p, uint count, uint size_B)
{
   return count <= pipe_header(ring_of(p))->capacity && packet_fits(p, size_B);
}

/* Whether pipe_take_tickets() is to be tried. */
static bool
suits_tickets(pipe_argument p, uint wanted)
{
   return turn_of(p) && wanted - 1 < TICKETS_MAX_WANTED;
}

static uint
load_tickets(pipe_argument p, bool write)
{
   return tickets_count(devenq_load(&ring_of(p)->tickets[write].value));
}

/* Decides a request that has got no tickets. */
static inline __attribute__((always_inline)) struct pipe_span
claim_without_tickets(pipe_argument p, bool write, uint unit, uint wanted)
{
   global struct devenq_pipe *ring = ring_of(p);

   if (!unit)
      return EMPTY_SPAN;
   if (unit > pipe_header(ring)->capacity)
      return INVALID_SPAN;
   if (turn_of(p) && pipe_tickets_refuse(ring, write, turn_of(p), unit))
      return INVALID_SPAN;

   /* An open gate has a copy of the tail, which we are about to outdate. */
   if (!turn_of(p) && !(devenq_load(&ring->gate[write].value) & TICKETS_CLOSED))
      tickets_shut_gate(ring, write, 0);

   const uint tickets = load_tickets(p, write);
   struct pipe_span span =
      pipe_claim(ring, write, tickets_at_rest(ring, !write) - tickets, unit, wanted);
   span.position += tickets;
   return span;
}

/* Reserves as many whole units as fit, up to `wanted` packets. If the result needs a
 * commit, those who use the packets must first call pipe_acquire().
 */
static inline __attribute__((always_inline)) struct pipe_span
claim(pipe_argument p, bool write, uint unit, uint wanted)
{
   struct pipe_span span = INVALID_SPAN;

   if (suits_tickets(p, wanted))
      span = pipe_take_tickets(ring_of(p), write, turn_of(p), unit, wanted, false);
   if (__builtin_expect(span.count, true))
      return (struct pipe_span){span.position, span.count | NO_COMMIT};
   return claim_without_tickets(p, write, unit, wanted);
}

/* Commits `count` packets, among which are those of `span`. */
static void
commit(pipe_argument p, bool write, uint count, struct pipe_span span)
{
   span.position -= load_tickets(p, write);
   pipe_commit(ring_of(p), write, count, span);
}

static struct pipe_span
read_span(struct pipe_span span, uint lane)
{
   return (struct pipe_span){devenq_read_lane(span.position, lane),
                             devenq_read_lane(span.count, lane)};
}

static bool
has_this_lane(ulong lanes)
{
   return (lanes >> devenq_lane()) & 1;
}

/* The lanes among `lanes` whose value is the same as the first one's. */
static ulong
lanes_like_first(ulong lanes, uint value)
{
   return lanes & devenq_ballot(value == devenq_read_lane(value, devenq_first_lane(lanes)));
}

static ulong
lanes_on_first_pipe(ulong lanes, pipe_argument p)
{
   return lanes & devenq_ballot(devenq_is_as_in_lane((ulong)p, devenq_first_lane(lanes)));
}

struct lane_sum {
   ulong total;
   ulong below; /* the part of it from the lanes before this one */
};

/* Sums over any set of lanes, a bit at a time unless they all agree. `ones` is a
 * constant which says that the value is 1 in every lane.
 */
static struct lane_sum
sum_lanes(ulong lanes, uint value, bool ones)
{
   if (ones)
      return (struct lane_sum){__builtin_popcountl(lanes), devenq_lanes_below(lanes)};

   if (lanes_like_first(lanes, value) == lanes) {
      ulong common = devenq_read_lane(value, devenq_first_lane(lanes));
      return (struct lane_sum){common * __builtin_popcountl(lanes),
                               common * devenq_lanes_below(lanes)};
   }

   struct lane_sum sum = {0, 0};
   for (uint bit = 0; lanes & devenq_ballot(value); bit++, value >>= 1) {
      ulong set = lanes & devenq_ballot(value & 1);
      sum.total += (ulong)__builtin_popcountl(set) << bit;
      sum.below += (ulong)devenq_lanes_below(set) << bit;
   }
   return sum;
}

/* The lanes on one pipe share a claim. If their counts differ and do not all fit, each
 * count gets its own.
 */
static inline __attribute__((always_inline)) struct pipe_span
reserve_any_lanes(pipe_argument p, bool write, uint count, bool ones, uint size_B)
{
   devenq_gather();

   struct pipe_span mine = count ? INVALID_SPAN : EMPTY_SPAN;
   ulong left = devenq_ballot(count && can_ever_fit(p, count, size_B));
   bool by_count = false;

   while (left) {
      uint leader = devenq_first_lane(left);
      ulong lanes = lanes_on_first_pipe(left, p);
      ulong alike = ones ? lanes : lanes_like_first(lanes, count);

      if (by_count)
         lanes = alike;

      struct lane_sum sum = sum_lanes(lanes, count, ones);
      struct pipe_span span = INVALID_SPAN;

      /* No more than the capacity is granted, so a larger total need not be exact. */
      if (devenq_lane() == leader) {
         uint wanted = devenq_min(sum.total, (ulong)INT_MAX);
         span = claim(p, write, lanes == alike ? count : wanted, wanted);
      }
      span = read_span(span, leader);

      if (lanes != alike && !span.count) {
         by_count = true;
         continue;
      }

      if (has_this_lane(lanes) && sum.below < packets_of(span))
         mine = (struct pipe_span){span.position + sum.below, count | (span.count & NO_COMMIT)};
      left &= ~lanes;
   }

   devenq_rejoin();
   pipe_acquire();
   return mine;
}

/* Reserves `count` packets for each work-item that calls. Mostly they all ask the same. */
static inline __attribute__((always_inline)) struct pipe_span
reserve_lanes(pipe_argument p, bool write, uint count, bool ones, uint size_B)
{
   devenq_gather();

   const uint first = devenq_first_lane(devenq_ballot(true));
   const bool same_pipe = devenq_is_as_in_lane((ulong)p, first);
   const bool same_count = ones || count == devenq_read_lane(count, first);

   if (same_pipe && same_count &&
       suits_tickets(p, devenq_min(count, TICKETS_MAX_WANTED) * devenq_wave_size())) {
      devenq_gather();

      const ulong lanes = devenq_ballot(true);
      const uint below = devenq_lanes_below(lanes);
      const struct pipe_span span =
         pipe_take_tickets(ring_of(p), write, usable_turn(p, size_B), count,
                           count * __builtin_popcountl(lanes), true);

      if (__builtin_expect(span.count, true)) {
         return (struct pipe_span){span.position + below * count,
                                   below * count < span.count ? count | NO_COMMIT : 0};
      }
   }
   return reserve_any_lanes(p, write, count, ones, size_B);
}

static inline __attribute__((always_inline)) void
commit_lanes(pipe_argument p, bool write, struct pipe_span span, bool ones)
{
   if (!needs_commit(span))
      return;

   devenq_gather();
   pipe_release();
   devenq_rejoin();

   for (ulong left = devenq_ballot(true), lanes; left; left &= ~lanes) {
      lanes = lanes_on_first_pipe(left, p);

      uint total = sum_lanes(lanes, span.count, ones).total;
      if (devenq_lane() == devenq_first_lane(lanes))
         commit(p, write, total, span);
   }
}

static struct pipe_span
reserve_each(pipe_argument p, bool write, uint count, uint size_B)
{
   return reserve_lanes(p, write, count, false, size_B);
}

static void
commit_each(pipe_argument p, bool write, struct pipe_span span)
{
   commit_lanes(p, write, span, false);
}

/* For the work-item that acts for a sub-group or a work-group that has got no tickets. The others
 * acquire through it.
 */
static inline __attribute__((always_inline)) struct pipe_span
reserve_for_all(pipe_argument p, bool write, uint count)
{
   struct pipe_span span = claim_without_tickets(p, write, count, count);
   if (needs_commit(span))
      pipe_acquire();
   return span;
}

static struct pipe_span
reserve_sub_group(pipe_argument p, bool write, uint count, uint size_B)
{
   devenq_wave_barrier();

   const uint leader = devenq_first_lane(devenq_ballot(true));

   count = devenq_uniform(count);
   struct pipe_span span =
      pipe_take_tickets(ring_of(p), write, usable_turn(p, size_B), count, count, true);
   if (__builtin_expect(span.count, true))
      return (struct pipe_span){span.position, count | NO_COMMIT};

   span = INVALID_SPAN;
   if (devenq_lane() == leader && packet_fits(p, size_B))
      span = reserve_for_all(p, write, count);
   devenq_rejoin();
   return read_span(span, leader);
}

static void
commit_sub_group(pipe_argument p, bool write, struct pipe_span span)
{
   if (!needs_commit(span))
      return;

   pipe_release();
   devenq_wave_barrier();
   if (devenq_lane() == devenq_first_lane(devenq_ballot(true)))
      commit(p, write, span.count, span);
}

/* In a host's launch, this is far cheaper than the linear id. */
static bool
is_first_in_group(void)
{
   return !(get_local_id(0) | get_local_id(1) | get_local_id(2));
}

static struct pipe_span
reserve_group(pipe_argument p, bool write, uint count, uint size_B)
{
   local struct pipe_span *shared =
      (local struct pipe_span *)((local uchar *)__devenq_group_scratch() + DEVENQ_PIPE_SCRATCH);

   /* If the packets are too large, the group reserves none of them, and the result is invalid. */
   const uint fits = fit_mask(p, size_B);

   /* Without this barrier, the first work-item could reserve before another wave has taken its
    * count from get_pipe_num_packets(), or has read the span of the group's last reservation.
    */
   devenq_fence(memory_order_release, memory_scope_work_group);
   devenq_group_barrier();

   if (is_first_in_group()) {
      devenq_fence(memory_order_acquire, memory_scope_work_group);

      count &= fits;
      const struct pipe_span span =
         pipe_take_tickets(ring_of(p), write, turn_of(p), count, count, false);
      if (__builtin_expect(span.count, true))
         *shared = (struct pipe_span){span.position, count | NO_COMMIT};
      else
         *shared = reserve_for_all(p, write, count);

      devenq_fence(memory_order_release, memory_scope_work_group);
   }

   /* Without this one, the others could read the span before it is there. */
   devenq_group_barrier();
   devenq_fence(memory_order_acquire, memory_scope_work_group);

   const struct pipe_span span = *shared;
   return (struct pipe_span){devenq_uniform(span.position), devenq_uniform(span.count) & fits};
}

static void
commit_group(pipe_argument p, bool write, struct pipe_span span)
{
   if (!needs_commit(span))
      return;

   /* The others release through the first work-item, at the barrier. */
   devenq_fence(memory_order_release, memory_scope_work_group);
   devenq_group_barrier();
   if (is_first_in_group()) {
      devenq_fence(memory_order_acquire, memory_scope_work_group);
      pipe_release();
      commit(p, write, span.count, span);
   }
}

/* The type tells the back end how wide its loads and stores may be. Each copy stays a function
 * until the alignment is known, or the optimiser would merge them all into one copy of single
 * bytes.
 */
#define DEFINE_COPY(T)                                                                             \
   static __attribute__((noinline)) void copy_##T(T *to, const T *from, uint size_B)               \
   {                                                                                               \
      __builtin_memcpy(to, from, size_B);                                                          \
   }
DEFINE_COPY(uchar)
DEFINE_COPY(ushort)
DEFINE_COPY(uint)
DEFINE_COPY(uint2)
DEFINE_COPY(uint4)

#define PIECE_VECTORS 8
#define PIECE_B       (PIECE_VECTORS * (uint)sizeof(uint4))

/* This stores first what it loaded last, so that on AMD's GPUs one wait serves for all. */
static void
copy_piece(uint4 *to, const uint4 *from)
{
   uint4 piece[PIECE_VECTORS];

#pragma unroll
   for (uint i = 0; i < PIECE_VECTORS; i++)
      piece[i] = from[i];
   devenq_forget_memory();
#pragma unroll
   for (uint i = PIECE_VECTORS; i--;)
      to[i] = piece[i];
   devenq_forget_memory();
}

/* In LLVM's own expansion of a large copy, each store has a wait of its own on AMD's GPUs, and some
 * stores are split in two on NVIDIA's. Without a loop, LLVM would try to hold the whole packet in
 * registers from before the reservation, and spill it.
 */
static __attribute__((noinline)) void
copy_in_pieces(uint4 *to, const uint4 *from, uint size_B)
{
   const uint end = size_B / (2 * PIECE_B) * 2 * PIECE_VECTORS;

#pragma nounroll
   for (uint i = 0; i < end; i += 2 * PIECE_VECTORS) {
      copy_piece(to + i, from + i);
      copy_piece(to + i + PIECE_VECTORS, from + i + PIECE_VECTORS);
   }
   __builtin_memcpy(to + end, from + end, size_B % (2 * PIECE_B));
}

static void
copy_packet(void *to, const void *from, uint size_B, uint align_B)
{
   /* A smaller packet may be in registers, which a loop cannot index. */
   if (align_B >= 16 && size_B >= 4 * PIECE_B)
      copy_in_pieces(to, from, size_B);
   else if (align_B >= 16)
      copy_uint4(to, from, size_B);
   else if (align_B == 8)
      copy_uint2(to, from, size_B);
   else if (align_B == 4)
      copy_uint(to, from, size_B);
   else if (align_B == 2)
      copy_ushort(to, from, size_B);
   else
      copy_uchar(to, from, size_B);
}

static void
move_packet(pipe_argument p, bool write, uint position, void *packet, uint size_B, uint align_B)
{
   global struct devenq_pipe *ring = ring_of(p);
   const uint slot = position & layout_of(p) >> 32;

   /* A pipe's buffer is smaller than 4 GiB. */
   global uchar *stored = (global uchar *)ring + ((uint)sizeof(*ring) + slot * size_B);

   if (write)
      copy_packet(stored, packet, size_B, align_B);
   else
      copy_packet(packet, stored, size_B, align_B);
}

/* Whatever the span holds, this stays inside the ring. */
static int
transfer(pipe_argument p, bool write, struct pipe_span span, uint index, void *packet, uint size_B,
         uint align_B)
{
   if (index >= (packets_of(span) & fit_mask(p, size_B)))
      return -1;

   move_packet(p, write, span.position + index, packet, size_B, align_B);
   return 0;
}

static int
transfer_one(pipe_argument p, bool write, void *packet, uint size_B, uint align_B)
{
   struct pipe_span span = reserve_lanes(p, write, 1, true, size_B);

   if (!span.count)
      return -1;

   move_packet(p, write, span.position, packet, size_B, align_B);
   commit_lanes(p, write, span, true);
   return 0;
}

static uint
stored_packets(pipe_argument p, bool write)
{
   global struct devenq_pipe *ring = ring_of(p);
   const int capacity = pipe_header(ring)->capacity;

   /* Pairs with the readers' pipe_release(): what they took was written before. */
   const uint taken = pipe_load(&ring->read, committed, memory_order_acquire);
   const uint given = pipe_load(&ring->write, committed, memory_order_relaxed);
   const ulong tickets = devenq_load(&ring->tickets[write].value);
   const int sign = write ? 1 : -1;
   int stored = given - taken + sign * (tickets_count(tickets) - tickets_at_rest(ring, !write));

   if (!(tickets & TICKETS_CLOSED))
      stored -= sign * tickets_excess(tickets, write ? stored - capacity : -stored);
   return devenq_min(devenq_max(stored, 0), capacity);
}

#define PACKET_TYPE __attribute__((unused)) uint size_B, __attribute__((unused)) uint align_B

#define DEFINE_RESERVATIONS(prefix, scope, end, write)                                             \
   reserve_id_t prefix##reserve_##end##_pipe(pipe_argument p, uint count, PACKET_TYPE)             \
   {                                                                                               \
      return id_of(reserve_##scope(p, write, count, size_B));                                      \
   }                                                                                               \
                                                                                                   \
   void prefix##commit_##end##_pipe(pipe_argument p, reserve_id_t id, PACKET_TYPE)                 \
   {                                                                                               \
      commit_##scope(p, write, span_of(id));                                                       \
   }

#define DEFINE_END(end, access, write)                                                             \
   DEFINE_RESERVATIONS(__, each, end, write)                                                       \
   DEFINE_RESERVATIONS(__sub_group_, sub_group, end, write)                                        \
   DEFINE_RESERVATIONS(__work_group_, group, end, write)                                           \
                                                                                                   \
   int __##end##_pipe_2(pipe_argument p, void *packet, PACKET_TYPE)                                \
   {                                                                                               \
      return transfer_one(p, write, packet, size_B, align_B);                                      \
   }                                                                                               \
                                                                                                   \
   int __##end##_pipe_4(pipe_argument p, reserve_id_t id, uint index, void *packet, PACKET_TYPE)   \
   {                                                                                               \
      return transfer(p, write, span_of(id), index, packet, size_B, align_B);                      \
   }                                                                                               \
                                                                                                   \
   uint __get_pipe_num_packets_##access(pipe_argument p, PACKET_TYPE)                              \
   {                                                                                               \
      return stored_packets(p, write);                                                             \
   }                                                                                               \
                                                                                                   \
   uint __get_pipe_max_packets_##access(pipe_argument p, PACKET_TYPE)                              \
   {                                                                                               \
      return pipe_header(ring_of(p))->capacity;                                                    \
   }

DEFINE_END(read, ro, false)
DEFINE_END(write, wo, true)

/* The translator from SPIR-V forgets which end is asking. */
uint
__devenq_pipe_num_packets(pipe_argument p, PACKET_TYPE)
{
   return stored_packets(p, (ulong)p & DEVENQ_PIPE_WRITE_END);
}
