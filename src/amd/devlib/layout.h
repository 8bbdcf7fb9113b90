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
   uint32_t trace_id; /* 0 in a host launch */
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

#define DEVENQ_MAX_QUEUES     16
#define DEVENQ_MAX_QUEUE_B    (64 << 20)
#define DEVENQ_COMMAND_B      128 /* a queue holds one command for each of these */
#define DEVENQ_MAX_EVENTS     16384
#define DEVENQ_MAX_WAITS      64
#define DEVENQ_MAX_BLOCKS     512
#define DEVENQ_MAX_CAPTURES_B 2048
#define DEVENQ_MAX_LOCAL_B    65536
#define DEVENQ_MAX_GROUPS     0x7fffffff /* of one child */

/* Children share a dispatch if they have the same block and the same shape. The
 * shapes are hardware groups of 32, 64, 128 and 256 lanes.
 */
#define DEVENQ_NUM_SHAPES         4
#define DEVENQ_SHAPE_LANES(shape) (32u << (shape))

/* The most that one round launches. The rest waits for the next, so that the
 * loop gets to look at the clock however much is ready.
 */
#define DEVENQ_ROUND_DISPATCHES 64
#define DEVENQ_ROUND_GROUPS     (1u << 18)

#define DEVENQ_SCHEDULER_LANES 1024

/* No wrap, no event, or no bucket. */
#define DEVENQ_NONE 0xffffffffu

/* Hands out the indices first to first + capacity - 1, of wraps or of events.
 *
 * Kernels only count their claims. Claim n gets the nth index from the top of the
 * free stack or, once that is used up, one that has never been handed out. So a
 * new pool needs no memory set up, and a claim is one fetch-add.
 */
struct devenq_pool {
   uint32_t claimed;  /* kernels add to it, the scheduler clears it */
   uint32_t num_free; /* scheduler */
   uint32_t num_used; /* scheduler: how many have ever been handed out */
   uint32_t capacity; /* host */
   uint32_t first;    /* host: also where its stack starts, in the array of stacks */
};
DEVENQ_ASSERT_SIZE(devenq_pool, 20);

struct devenq_queue {
   uint64_t handle; /* host: its value as a queue_t */
   struct devenq_pool wraps;
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_queue, 32);
DEVENQ_ASSERT_OFFSET(devenq_queue, wraps, 8);

/* All that the scheduler reads of a command, unless the program has events. */
struct devenq_entry {
   uint32_t wrap;      /* kernel */
   uint16_t bucket;    /* kernel: block * DEVENQ_NUM_SHAPES + shape, or all ones for a marker */
   uint16_t local_16B; /* kernel: the local memory that a group needs */
   uint64_t groups;    /* kernel. The scheduler overwrites it with the child's rank. */
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_entry, 16);
DEVENQ_ASSERT_OFFSET(devenq_entry, groups, 8);

/* A rank is a count of groups above a count of children, so that one atomic adds
 * to both. In the table of running children, the low bits are the wrap instead.
 */
#define DEVENQ_RANK_BITS 24
#define DEVENQ_RANK_MASK ((1u << DEVENQ_RANK_BITS) - 1)
_Static_assert(DEVENQ_MAX_QUEUE_B / DEVENQ_COMMAND_B * DEVENQ_MAX_QUEUES <= DEVENQ_RANK_MASK,
               "a wrap's index must fit in a rank");

/* One queued command, written by the kernel that enqueues it. Its payload follows:
 * the captures, then a 16-bit offset for each local argument. In a program with
 * events, a devenq_waits comes after that.
 */
struct devenq_wrap {
   struct devenq_dispatch_sizes sizes;
   struct devenq_dispatch_offset offset;
   uint32_t offset_hi[3];

   /* The event that waits for this command and its descendants: its own if it has
    * one, else its parent's scope. DEVENQ_NONE means that only the host does.
    */
   uint32_t scope;
   uint32_t owns_scope;
   uint32_t num_waits;
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_wrap, 64);
DEVENQ_ASSERT_OFFSET(devenq_wrap, offset, 24);
DEVENQ_ASSERT_OFFSET(devenq_wrap, scope, 52);

/* A command waits for one event at a time: the first of its list that is not complete. */
struct devenq_waits {
   struct devenq_entry entry;         /* scheduler: kept here until the command is ready */
   uint32_t next_waiter;              /* scheduler: the next wrap behind the same event */
   uint32_t num_passed;               /* scheduler */
   uint16_t events[DEVENQ_MAX_WAITS]; /* kernel */
};
DEVENQ_ASSERT_SIZE(devenq_waits, 160);
DEVENQ_ASSERT_OFFSET(devenq_waits, events, 24);

/* The kernel that creates an event writes all of it. Then: */
struct devenq_event {
   uint64_t handle;    /* whoever frees it changes this, so that stale handles differ */
   int32_t refs;       /* kernels: retain_event and release_event */
   uint32_t dropped;   /* kernel: refs has reached zero */
   uint32_t tracked;   /* kernel: a command has it or waits for it, so the scheduler frees it */
   uint32_t is_user;   /* nobody */
   int32_t status;     /* a kernel if it is a user event, else the scheduler */
   uint32_t next_dead; /* kernel: the next in devenq_tree::dead_events */

   /* Scheduler. The holds are one for the program's references, one for an
    * incomplete command, and one for each wait list.
    */
   uint32_t holds;
   uint32_t pending;      /* the unfinished commands and events that have it as their scope */
   uint32_t outer;        /* the scope that it counts in itself */
   uint32_t first_waiter; /* a wrap */
   int32_t error;         /* from anything in its scope */
   uint32_t pad;
   uint64_t start_ticks, end_ticks, complete_ticks;

   DEVENQ_PTR(uint64_t) profile; /* kernel: where to put the times on completion */
};
DEVENQ_ASSERT_SIZE(devenq_event, 88);
DEVENQ_ASSERT_OFFSET(devenq_event, holds, 32);
DEVENQ_ASSERT_OFFSET(devenq_event, profile, 80);

/* In the list of changed events: it was dropped, as opposed to set. */
#define DEVENQ_CHANGE_DROPPED (1u << 31)

/* The ready children of one bucket. The scheduler writes these. */
struct devenq_batch {
   uint32_t bucket;
   uint32_t local_16B;   /* the most that one of them needs */
   uint32_t first_child; /* in the table of running children */
   uint32_t num_children;
   uint64_t num_groups;
   uint32_t groups_per_child; /* or 0 if they differ */
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_batch, 32);

/* The pointers that a kernel gets as hidden arguments. */
struct devenq_hidden {
   DEVENQ_PTR(struct devenq_tree) tree;
   uint64_t printf_buffer;
   uint64_t globals;
};

/* A block kernel's arguments, which the scheduler writes. Hardware group 0 is
 * group `first_group`, counted from the start of children[0].
 */
struct devenq_dispatch {
   struct devenq_hidden hidden;
   DEVENQ_PTR(uint64_t) children;
   DEVENQ_PTR(uint8_t) wraps;
   uint64_t first_group;
   uint32_t wrap_B;
   uint32_t num_children;
   uint32_t groups_per_child; /* or 0: search `children` */
   uint32_t pad;
};
DEVENQ_ASSERT_SIZE(devenq_dispatch, 64);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, children, 24);
DEVENQ_ASSERT_OFFSET(devenq_dispatch, wrap_B, 48);

/* An INDIRECT_BUFFER packet that continues in another command buffer. */
struct devenq_pm4_chain {
   uint32_t header, address_lo, address_hi, control;
};

/* The command buffer that launches one dispatch. The host prepares one for each
 * block, and the scheduler copies it and completes the fields marked *.
 */
struct devenq_pm4_launch {
   uint32_t set_program[2], program;
   uint32_t set_rsrc[2], rsrc1, rsrc2;      /* * the local memory in rsrc2 */
   uint32_t set_rsrc3[2], rsrc3;            /* a NOP before GFX10 */
   uint32_t set_limits[2], limits;          /* * */
   uint32_t set_lanes[2], lanes;            /* * */
   uint32_t set_args[2], args_lo, args_hi;  /* * */
   uint32_t dispatch, groups[3], initiator; /* * groups[0] */
   uint32_t nop[3];
   struct devenq_pm4_chain chain; /* * */
} __attribute__((aligned(16)));
DEVENQ_ASSERT_SIZE(devenq_pm4_launch, 128);
DEVENQ_ASSERT_OFFSET(devenq_pm4_launch, dispatch, 80);
DEVENQ_ASSERT_OFFSET(devenq_pm4_launch, chain, 112);

#define DEVENQ_PM4_LOCAL_SHIFT     15
#define DEVENQ_PM4_LOCAL_GRANULE_B 512

/* The host writes this. */
struct devenq_pm4 {
   struct devenq_pm4_chain to_launch; /* to the first; each of the others is launch_B further on */
   struct devenq_pm4_chain to_loop;
   struct devenq_pm4_chain to_exit;
   uint32_t limits[DEVENQ_NUM_SHAPES];
   uint32_t skip_launch; /* the header of a NOP that covers all before `chain` */
   uint32_t launch_B;
   DEVENQ_PTR(struct devenq_pm4_launch) templates;
};
DEVENQ_ASSERT_SIZE(devenq_pm4, 80);

enum devenq_state {
   DEVENQ_STATE_RUNNING, /* the host sets this before each submission */
   DEVENQ_STATE_YIELDED,
   DEVENQ_STATE_DONE,
};

/* What the scheduler tells the host, in memory that the host can read. */
struct devenq_report {
   uint32_t state;
   int32_t error;      /* a negative status that ended some command */
   uint32_t num_stuck; /* commands that were still waiting when nothing was left to run */
   uint32_t overflow;  /* more groups were ready than a rank can count */

   /* If the tree is traced, its records follow. The host empties them between submissions. */
   uint32_t num_records; /* kernels add to it too, also past the capacity */
   uint32_t first_id;    /* host */
};
DEVENQ_ASSERT_SIZE(devenq_report, 24);

enum devenq_trace_kind {
   DEVENQ_TRACE_ENQUEUE = 1,
   DEVENQ_TRACE_START,
   DEVENQ_TRACE_ROUND,
};

struct devenq_trace_enqueue {
   int32_t status;
   uint32_t line, block, dims, global_size[3], local_size[3];
};

struct devenq_trace_round {
   uint32_t duration_ticks, num_dispatches, num_commands;
};

/* As Gallium's pipe_trace_record, which describes it. */
struct devenq_trace_record {
   uint32_t kind, id;
   uint64_t ticks;
   union {
      struct devenq_trace_enqueue enqueue;
      uint32_t dispatch;
      struct devenq_trace_round round;
   };
};
DEVENQ_ASSERT_SIZE(devenq_trace_record, 56);

/* One host launch and all its descendants. The host writes all of it first, with
 * zero where nothing else is said.
 */
struct devenq_tree {
   struct devenq_hidden hidden;
   uint64_t default_queue;
   uint32_t num_queues;
   uint32_t num_blocks;
   uint32_t wrap_B;
   uint32_t waits_offset_B; /* within a wrap, or 0 if the program has no events */
   uint32_t serial;         /* 24 bits that tell its event handles from an earlier tree's */
   uint32_t clock_kHz;
   uint64_t budget_ticks; /* of one submission; 0 allows one round */

   DEVENQ_PTR(uint32_t) static_local_B; /* of each block */
   DEVENQ_PTR(struct devenq_report) report;

   /* One element for each wrap. */
   DEVENQ_PTR(uint8_t) wraps;
   DEVENQ_PTR(uint32_t) free_wraps;
   DEVENQ_PTR(struct devenq_entry) submitted; /* a queue's nth claim is at wraps.first + n */
   DEVENQ_PTR(struct devenq_entry) released;
   DEVENQ_PTR(uint64_t) running; /* sorted by bucket */

   /* One element for each event, and two in `changed`. */
   DEVENQ_PTR(struct devenq_event) events;
   DEVENQ_PTR(uint32_t) free_events;
   DEVENQ_PTR(uint32_t) changed;
   DEVENQ_PTR(uint32_t) fired;

   DEVENQ_PTR(struct devenq_batch) batches;       /* one for each bucket */
   DEVENQ_PTR(struct devenq_dispatch) dispatches; /* DEVENQ_ROUND_DISPATCHES */
   struct devenq_pm4 pm4;

   /* The scheduler keeps these from round to round. */
   uint64_t deadline_ticks; /* 0 at the start of a submission */
   uint64_t next_group;     /* of next_batch */
   uint32_t next_batch;
   uint32_t num_batches;
   uint32_t num_running;

   /* Kernels change these. */
   uint32_t num_changed;
   uint64_t dead_events; /* a stack of freed user events: a tag above the top's index + 1 */
   struct devenq_pool event_pool;
   uint32_t trace_capacity; /* host */
   struct devenq_queue queues[DEVENQ_MAX_QUEUES];
};
DEVENQ_ASSERT_OFFSET(devenq_tree, static_local_B, 64);
DEVENQ_ASSERT_OFFSET(devenq_tree, pm4, 168);
DEVENQ_ASSERT_OFFSET(devenq_tree, dead_events, 280);
DEVENQ_ASSERT_OFFSET(devenq_tree, queues, 312);
DEVENQ_ASSERT_SIZE(devenq_tree, 312 + 32 * DEVENQ_MAX_QUEUES);

/* A pipe is this header, followed by a ring of packets. The ring has a power of
 * two of slots, of which at most `capacity` are in use. See pipe_ring.h.
 */
#define DEVENQ_PIPE_MAX_PACKET_B 1024
#define DEVENQ_PIPE_MAX_PACKETS  (1u << 30)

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

struct devenq_pipe {
   uint32_t packet_B; /* host */
   uint32_t capacity; /* host */
   uint32_t pad[254];
   struct devenq_pipe_end write;
   struct devenq_pipe_end read;
};
DEVENQ_ASSERT_OFFSET(devenq_pipe, capacity, 4);
DEVENQ_ASSERT_OFFSET(devenq_pipe, write, 1024);
DEVENQ_ASSERT_OFFSET(devenq_pipe, read, 5120);
DEVENQ_ASSERT_SIZE(devenq_pipe, 9216);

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

   return sizeof(struct devenq_pipe) + (uint64_t)packet_B * devenq_pipe_slots(max_packets);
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
   header->write = end;
   header->read = end;
}
#endif
