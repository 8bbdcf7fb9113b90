/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Where there is no PM4, the scheduler leaves a round's dispatches as records,
 * right after the devenq_tree. This header is both C and OpenCL C.
 */

#pragma once

#include "abi/tree.h"

struct devenq_record {
   uint16_t kernel_index;
   uint16_t shape;
   uint32_t num_groups;
};

struct devenq_records {
   uint32_t count;
   uint32_t again; /* whether another round follows */
   struct devenq_record list[DEVENQ_ROUND_DISPATCHES];
};
