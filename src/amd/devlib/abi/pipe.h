/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory of a pipe. */

#pragma once

#include "types.h"

/* A pipe is this header, followed by a ring of packets. The ring has a power of
 * two of slots, of which at most `capacity` are in use. See pipe_ring.h.
 */
#define DEVENQ_PIPE_MAX_PACKET_B 1024
#define DEVENQ_PIPE_MAX_PACKETS  (1u << 30)

/* A kernel's argument is the pipe's address plus a turn. Turn 0 promises nothing. Any
 * other says that the launch, with its descendants, uses one end, and that no other
 * launch's kernels use the pipe while its own run. Such launches should take the turns in
 * rotation: a launch with the same turn as the last at its end may be slower.
 */
#define DEVENQ_PIPE_TURNS 31u

/* The argument of a write_only pipe has this added too, for code that cannot tell its end. */
#define DEVENQ_PIPE_WRITE_END 32u

/* Counters start just short of wrapping, so that wrapping is an everyday event. */
#define DEVENQ_PIPE_ORIGIN ((uint64_t)-256)

/* The writers' end or the readers'. The host initialises it, and from then on
 * only that end's kernels write it. The counters count packets and never reset.
 * They are 1 KiB apart, so that different slices of the L2 cache serve them.
 */
struct devenq_pipe_end {
   uint64_t demand; /* reserved, or being asked for */
   uint64_t pad0[127];
   uint64_t head; /* reserved; packed, see pipe_ring.h */
   uint64_t pad1[127];
   uint64_t committed;
   uint64_t pad2[127];
   uint64_t tail;    /* all before this are committed; the other end reads it */
   uint32_t largest; /* the largest reservation that has been asked for */
   uint32_t pad3[253];
};
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, head, 1024);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, committed, 2048);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, tail, 3072);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, largest, 3080);

/* A word of the ticket protocol, on a cache line of its own. See pipe_tickets.h. */
struct devenq_pipe_word {
   uint64_t value;
   uint64_t pad[31];
};

/* What the ticket protocol uses comes first, where an instruction's offset reaches it. */
struct devenq_pipe {
   uint32_t packet_B;  /* host */
   uint32_t slot_mask; /* host */
   uint32_t capacity;  /* host */
   uint32_t pad0[125];

   /* The readers' and then the writers'. Each end's kernels write their own. */
   struct devenq_pipe_word gate[2];
   struct devenq_pipe_word tickets[2];
   uint32_t pad1[128];

   struct devenq_pipe_end write;
   struct devenq_pipe_end read;
};
DEVENQ_ASSERT_OFFSET(devenq_pipe, gate, 512);
DEVENQ_ASSERT_OFFSET(devenq_pipe, tickets, 1024);
DEVENQ_ASSERT_OFFSET(devenq_pipe, write, 2048);
DEVENQ_ASSERT_OFFSET(devenq_pipe, read, 6144);
DEVENQ_ASSERT_SIZE(devenq_pipe, 10240);

static inline uint32_t
devenq_pipe_slots(uint32_t max_packets)
{
   return max_packets > 1 ? 1u << (32 - __builtin_clz(max_packets - 1)) : 1;
}

#ifndef __OPENCL_C_VERSION__

/* The size of a pipe's buffer. With too many packets, it is one that cannot be allocated. */
static inline uint64_t
devenq_pipe_size_B(uint32_t packet_B, uint32_t max_packets)
{
   if (max_packets > DEVENQ_PIPE_MAX_PACKETS)
      return UINT64_MAX;

   const uint64_t size_B =
      sizeof(struct devenq_pipe) + (uint64_t)packet_B * devenq_pipe_slots(max_packets);
   return size_B <= UINT32_MAX ? size_B : UINT64_MAX;
}

static inline void
devenq_pipe_init(struct devenq_pipe *header, uint32_t packet_B, uint32_t max_packets)
{
   struct devenq_pipe_end end;

   __builtin_memset(&end, 0, sizeof(end));
   end.demand = end.committed = end.tail = DEVENQ_PIPE_ORIGIN;
   end.head = DEVENQ_PIPE_ORIGIN << 32;
   end.largest = 1;

   header->packet_B = packet_B;
   header->capacity = max_packets;
   header->slot_mask = devenq_pipe_slots(max_packets) - 1;
   header->write = end;
   header->read = end;

   for (unsigned i = 0; i < 2; i++) {
      header->gate[i].value = UINT32_MAX;
      header->tickets[i].value = DEVENQ_PIPE_ORIGIN << 32;
   }
}
#endif
