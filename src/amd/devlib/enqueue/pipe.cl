/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The pipe built-ins, under the names that clang calls. They gather the requests
 * of a wave or a work-group, so that one work-item runs pipe_ring.h for all.
 *
 * Clang passes each the packet type's size and alignment, which are constants
 * once these are inlined. Where lanes take turns, the loop is
 * uniform: in a loop that lanes leave one by one, LLVM may move a ballot to where
 * they meet again.
 */

#include "builtins/hidden.h"
#include "pipe_ring.h"

/* A reserve_id_t holds a pipe_span. CLK_NULL_RESERVE_ID has all bits set. */
#define INVALID_COUNT UINT_MAX
#define INVALID_SPAN  ((struct pipe_span){UINT_MAX, INVALID_COUNT})

static reserve_id_t
id_of(struct pipe_span span)
{
   return __builtin_astype(span.position | (ulong)span.count << 32, reserve_id_t);
}

static struct pipe_span
span_of(reserve_id_t id)
{
   ulong bits = __builtin_astype(id, ulong);
   return (struct pipe_span){bits, bits >> 32};
}

static uint
packets_of(struct pipe_span span)
{
   return span.count == INVALID_COUNT ? 0 : span.count;
}

__attribute__((overloadable)) bool
is_valid_reserve_id(reserve_id_t id)
{
   return span_of(id).count != INVALID_COUNT;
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
lanes_on_first_pipe(ulong lanes, global struct devenq_pipe *ring)
{
   return lanes_like_first(lanes, (ulong)ring) & lanes_like_first(lanes, (ulong)ring >> 32);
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

/* A kernel whose packets are larger than the pipe's would run off its end. */
static bool
can_ever_fit(global struct devenq_pipe *ring, ulong count, uint size_B)
{
   constant struct devenq_pipe *header = pipe_header(ring);
   return (count <= header->capacity) & (size_B <= header->packet_B);
}

/* Reserves `count` packets for each work-item that calls. The lanes on one pipe
 * share a claim. If their counts differ and do not all fit, each count gets its own.
 */
static inline __attribute__((always_inline)) struct pipe_span
reserve_lanes(global struct devenq_pipe *ring, bool write, uint count, bool ones, uint size_B)
{
   struct pipe_span mine = count ? INVALID_SPAN : (struct pipe_span){0, 0};

   devenq_gather();
   ulong left = devenq_ballot(count && can_ever_fit(ring, count, size_B));
   bool by_count = false;

   while (left) {
      uint leader = devenq_first_lane(left);
      ulong lanes = lanes_on_first_pipe(left, ring);
      ulong alike = ones ? lanes : lanes_like_first(lanes, count);

      if (by_count)
         lanes = alike;

      struct lane_sum sum = sum_lanes(lanes, count, ones);
      struct pipe_span span = {0, 0};

      /* No more than the capacity is granted, so a larger total need not be exact. */
      if (devenq_lane() == leader) {
         uint wanted = devenq_min(sum.total, (ulong)INT_MAX);
         span = pipe_claim(ring, write, lanes == alike ? count : wanted, wanted);
      }
      span.position = devenq_read_lane(span.position, leader);
      span.count = devenq_read_lane(span.count, leader);

      if (lanes != alike && !span.count) {
         by_count = true;
         continue;
      }

      if (has_this_lane(lanes) && sum.below < span.count)
         mine = (struct pipe_span){span.position + sum.below, count};
      left &= ~lanes;
   }

   devenq_rejoin();
   pipe_acquire();
   return mine;
}

static inline __attribute__((always_inline)) void
commit_lanes(global struct devenq_pipe *ring, bool write, struct pipe_span span, bool ones)
{
   const uint count = ones ? 1 : packets_of(span);

   devenq_gather();
   pipe_release();
   devenq_rejoin();

   for (ulong left = devenq_ballot(count), lanes; left; left &= ~lanes) {
      lanes = lanes_on_first_pipe(left, ring);

      uint total = sum_lanes(lanes, count, ones).total;
      if (devenq_lane() == devenq_first_lane(lanes))
         pipe_commit(ring, write, total, span);
   }
}

static struct pipe_span
reserve_each(global struct devenq_pipe *ring, bool write, uint count, uint size_B)
{
   return reserve_lanes(ring, write, count, false, size_B);
}

static void
commit_each(global struct devenq_pipe *ring, bool write, struct pipe_span span)
{
   commit_lanes(ring, write, span, false);
}

/* What can never fit is refused at the first look, whose loads then need not wait for
 * the header's. All lanes ask, and so have the header by the time they move packets.
 */
static uint
count_to_claim(global struct devenq_pipe *ring, uint count, uint size_B)
{
   return can_ever_fit(ring, count, size_B) || !count ? count : INVALID_COUNT;
}

static struct pipe_span
reserve_alone(global struct devenq_pipe *ring, bool write, uint count)
{
   if (!count)
      return (struct pipe_span){0, 0};

   struct pipe_span span = pipe_claim(ring, write, count, count);
   return span.count ? span : INVALID_SPAN;
}

static struct pipe_span
reserve_sub_group(global struct devenq_pipe *ring, bool write, uint count, uint size_B)
{
   devenq_wave_barrier();

   uint leader = devenq_first_lane(devenq_ballot(true));
   struct pipe_span span = INVALID_SPAN;

   count = count_to_claim(ring, count, size_B);
   if (devenq_lane() == leader)
      span = reserve_alone(ring, write, count);
   devenq_rejoin();
   span.position = devenq_read_lane(span.position, leader);
   span.count = devenq_read_lane(span.count, leader);

   pipe_acquire();
   return span;
}

static void
commit_sub_group(global struct devenq_pipe *ring, bool write, struct pipe_span span)
{
   pipe_release();
   devenq_wave_barrier();
   if (devenq_lane() == devenq_first_lane(devenq_ballot(true)) && packets_of(span))
      pipe_commit(ring, write, span.count, span);
}

/* Each work-item's release pairs with the acquire of every other in the group. */
static void
group_sync(void)
{
   devenq_fence(memory_order_release, memory_scope_work_group);
   devenq_group_barrier();
   devenq_fence(memory_order_acquire, memory_scope_work_group);
}

static struct pipe_span
reserve_group(global struct devenq_pipe *ring, bool write, uint count, uint size_B)
{
   local struct pipe_span *shared = __devenq_group_scratch();

   count = count_to_claim(ring, count, size_B);

   /* The others acquire through this one, at the barrier. */
   if (get_local_linear_id() == 0) {
      *shared = reserve_alone(ring, write, count);
      pipe_acquire();
   }
   group_sync();

   /* Nothing may reuse the scratch until all have read it. */
   struct pipe_span span = *shared;
   group_sync();
   return span;
}

static void
commit_group(global struct devenq_pipe *ring, bool write, struct pipe_span span)
{
   /* The others release through this one, at the barrier. */
   group_sync();
   if (get_local_linear_id() == 0 && packets_of(span)) {
      pipe_release();
      pipe_commit(ring, write, span.count, span);
   }
}

/* The types tell the back end how wide its loads and stores may be. */
static void
copy_packet(void *to, const void *from, uint size_B, uint align_B)
{
   if (align_B >= 16)
      __builtin_memcpy((uint4 *)to, (const uint4 *)from, size_B);
   else if (align_B == 8)
      __builtin_memcpy((uint2 *)to, (const uint2 *)from, size_B);
   else if (align_B == 4)
      __builtin_memcpy((uint *)to, (const uint *)from, size_B);
   else if (align_B == 2)
      __builtin_memcpy((ushort *)to, (const ushort *)from, size_B);
   else
      __builtin_memcpy(to, from, size_B);
}

static void
move_packet(global struct devenq_pipe *ring, bool write, uint position, void *packet, uint size_B,
            uint align_B)
{
   const uint slot = position & (devenq_pipe_slots(pipe_header(ring)->capacity) - 1);
   global uchar *stored = (global uchar *)(ring + 1) + (ulong)slot * size_B;

   if (write)
      copy_packet(stored, packet, size_B, align_B);
   else
      copy_packet(packet, stored, size_B, align_B);
}

/* Whatever the span holds, this stays inside the ring. */
static int
transfer(global struct devenq_pipe *ring, bool write, struct pipe_span span, uint index,
         void *packet, uint size_B, uint align_B)
{
   if (index >= packets_of(span) || size_B > pipe_header(ring)->packet_B)
      return -1;

   move_packet(ring, write, span.position + index, packet, size_B, align_B);
   return 0;
}

static int
transfer_one(global struct devenq_pipe *ring, bool write, void *packet, uint size_B, uint align_B)
{
   struct pipe_span span = reserve_lanes(ring, write, 1, true, size_B);

   if (!packets_of(span))
      return -1;

   move_packet(ring, write, span.position, packet, size_B, align_B);
   commit_lanes(ring, write, span, true);
   return 0;
}

static uint
stored_packets(global struct devenq_pipe *ring)
{
   /* Pairs with the readers' pipe_release(): what they took was written before. */
   ulong taken = pipe_load(&ring->read, committed, memory_order_acquire);
   ulong stored = pipe_load(&ring->write, committed, memory_order_relaxed) - taken;

   return devenq_min(stored, (ulong)pipe_header(ring)->capacity);
}

#define PACKET_TYPE __attribute__((unused)) uint size_B, __attribute__((unused)) uint align_B

#define DEFINE_RESERVATIONS(prefix, scope, end, write)                                             \
   reserve_id_t prefix##reserve_##end##_pipe(global struct devenq_pipe *ring, uint count,          \
                                             PACKET_TYPE)                                          \
   {                                                                                               \
      return id_of(reserve_##scope(ring, write, count, size_B));                                   \
   }                                                                                               \
                                                                                                   \
   void prefix##commit_##end##_pipe(global struct devenq_pipe *ring, reserve_id_t id, PACKET_TYPE) \
   {                                                                                               \
      commit_##scope(ring, write, span_of(id));                                                    \
   }

#define DEFINE_END(end, access, write)                                                             \
   DEFINE_RESERVATIONS(__, each, end, write)                                                       \
   DEFINE_RESERVATIONS(__sub_group_, sub_group, end, write)                                        \
   DEFINE_RESERVATIONS(__work_group_, group, end, write)                                           \
                                                                                                   \
   int __##end##_pipe_2(global struct devenq_pipe *ring, void *packet, PACKET_TYPE)                \
   {                                                                                               \
      return transfer_one(ring, write, packet, size_B, align_B);                                   \
   }                                                                                               \
                                                                                                   \
   int __##end##_pipe_4(global struct devenq_pipe *ring, reserve_id_t id, uint index,              \
                        void *packet, PACKET_TYPE)                                                 \
   {                                                                                               \
      return transfer(ring, write, span_of(id), index, packet, size_B, align_B);                   \
   }                                                                                               \
                                                                                                   \
   uint __get_pipe_num_packets_##access(global struct devenq_pipe *ring, PACKET_TYPE)              \
   {                                                                                               \
      return stored_packets(ring);                                                                 \
   }                                                                                               \
                                                                                                   \
   uint __get_pipe_max_packets_##access(global struct devenq_pipe *ring, PACKET_TYPE)              \
   {                                                                                               \
      return pipe_header(ring)->capacity;                                                          \
   }

DEFINE_END(read, ro, false)
DEFINE_END(write, wo, true)
