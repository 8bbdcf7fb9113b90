/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The records of a traced tree. They follow its devenq_report. */

#pragma once

#include "types.h"

enum devenq_trace_kind {
   DEVENQ_TRACE_ENQUEUE = 1, /* a kernel called enqueue_kernel, or enqueue_marker failed */
   DEVENQ_TRACE_START,       /* a child's first group started */
   DEVENQ_TRACE_ROUND,       /* the scheduler ran */
};

struct devenq_trace_enqueue {
   int32_t status; /* CLK_* */
   uint32_t line, block, dims, global_size[3], local_size[3];
};

struct devenq_trace_round {
   uint32_t duration_ticks, num_dispatches, num_commands;
};

/* Records are numbered in order. A child's id is that of its enqueue, and the root's is 0. */
struct devenq_trace_record {
   uint32_t kind;
   uint32_t id; /* of the kernel that wrote it */
   uint64_t ticks;
   union {
      struct devenq_trace_enqueue enqueue;
      uint32_t dispatch; /* within the round; -1 if it runs in place in an earlier round's */
      struct devenq_trace_round round;
   };
};
DEVENQ_ASSERT_SIZE(devenq_trace_record, 56);
