/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Where there is no PM4, the scheduler leaves a round's launches as records. This header is both
 * C++ and OpenCL C.
 */

#pragma once

#include "abi/tree.h"

/* A record's `exit` if the round goes on with the next slot. */
#define DEVENQ_NEXT_RECORD DEVENQ_NUM_EXITS

/* There is one for each slot. They are where devenq_pm4::to_launch says that the slots are. */
struct devenq_record {
   uint32_t kernel_index, shape;
   uint32_t num_groups; /* 0 if the slot launches nothing */
   uint32_t exit;       /* enum devenq_exit */
} __attribute__((aligned(16)));
