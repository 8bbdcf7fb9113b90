/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The memory that the host, the device library and the scheduler share. This
 * header is both C and OpenCL C. Each field says who writes it: the host, a
 * kernel (through the library) or the scheduler. Kernels and the scheduler
 * never run at the same time.
 */

#pragma once

#ifdef __OPENCL_C_VERSION__
typedef uchar uint8_t;
typedef ushort uint16_t;
typedef uint uint32_t;
typedef int int32_t;
typedef ulong uint64_t;
#define DEVENQ_PTR(type) global type *
#else
#include <stdint.h>
#include "util/u_math.h"
#define DEVENQ_PTR(type) uint64_t
#endif

#define DEVENQ_ASSERT_SIZE(type, size) _Static_assert(sizeof(struct type) == (size), #type)
#define DEVENQ_ASSERT_OFFSET(type, field, offset)                                                  \
   _Static_assert(__builtin_offsetof(struct type, field) == (offset), #type "." #field)

#define DEVENQ_MAX_GROUP_SIZE  256
#define DEVENQ_GROUP_SCRATCH_B 128

/* The geometry of a launch. These two are laid out as radeonsi's dispatch packet
 * and Clover's implicit arguments, so the same code reads a host launch and a
 * child, and so does code that was compiled against libclc.
 */
struct devenq_dispatch_sizes {
   uint32_t unused;
   uint16_t local_size[4];
   uint32_t global_size[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, local_size, 4);
DEVENQ_ASSERT_OFFSET(devenq_dispatch_sizes, global_size, 12);

struct devenq_dispatch_offset {
   uint32_t work_dim;
   uint32_t offset[3];
};
DEVENQ_ASSERT_OFFSET(devenq_dispatch_offset, offset, 4);

/* A pipe is this header, followed by a ring of packets. The ring has a power of
 * two of slots, of which at most `capacity` are in use. See pipe_ring.h.
 */
#define DEVENQ_PIPE_MAX_PACKET_B 1024
#define DEVENQ_PIPE_MAX_PACKETS  (1u << 30)

/* Counters start just short of wrapping, so that wrapping is an everyday event. */
#define DEVENQ_PIPE_ORIGIN ((uint64_t)-256)

/* The writers' end or the readers'. The host initialises it, and from then on
 * only that end's kernels write it. The counters count packets and never reset.
 * Each one that is contended has a cache line to itself.
 */
struct devenq_pipe_end {
   uint64_t demand; /* reserved, or being asked for */
   uint64_t pad0[15];
   uint64_t head; /* reserved; packed, see pipe_ring.h */
   uint64_t pad1[15];
   uint64_t committed;
   uint64_t pad2[15];
   uint64_t tail;    /* all before this are committed; the other end reads it */
   uint32_t largest; /* the largest reservation that has been asked for */
   uint32_t pad3[29];
};
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, head, 128);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, committed, 256);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, tail, 384);
DEVENQ_ASSERT_OFFSET(devenq_pipe_end, largest, 392);

struct devenq_pipe {
   uint32_t packet_B;  /* host */
   uint32_t capacity;  /* host */
   uint32_t slot_mask; /* host */
   uint32_t pad[29];
   struct devenq_pipe_end write;
   struct devenq_pipe_end read;
};
DEVENQ_ASSERT_OFFSET(devenq_pipe, capacity, 4);
DEVENQ_ASSERT_OFFSET(devenq_pipe, slot_mask, 8);
DEVENQ_ASSERT_OFFSET(devenq_pipe, write, 128);
DEVENQ_ASSERT_OFFSET(devenq_pipe, read, 640);
DEVENQ_ASSERT_SIZE(devenq_pipe, 1152);

#ifndef __OPENCL_C_VERSION__
/* The size of a pipe's buffer. With too many packets, it is one that cannot be allocated. */
static inline uint64_t
devenq_pipe_size_B(uint32_t packet_B, uint32_t max_packets)
{
   if (max_packets > DEVENQ_PIPE_MAX_PACKETS)
      return UINT64_MAX;

   return sizeof(struct devenq_pipe) + (uint64_t)packet_B * util_next_power_of_two(max_packets);
}

static inline void
devenq_pipe_init(struct devenq_pipe *header, uint32_t packet_B, uint32_t max_packets)
{
   const struct devenq_pipe_end end = {
      .demand = DEVENQ_PIPE_ORIGIN,
      .head = DEVENQ_PIPE_ORIGIN << 32,
      .committed = DEVENQ_PIPE_ORIGIN,
      .tail = DEVENQ_PIPE_ORIGIN,
      .largest = 1,
   };

   header->packet_B = packet_B;
   header->capacity = max_packets;
   header->slot_mask = util_next_power_of_two(max_packets) - 1;
   header->write = end;
   header->read = end;
}
#endif
