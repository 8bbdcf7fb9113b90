/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* How much a block can ask of its queue. */

#pragma once

#include "types.h"

/* No count in a devenq_bound is larger than this. */
#define DEVENQ_MAX_BOUND 65535

/* An upper bound on the commands, or on the events, that one work-group of a block makes:
 *
 *    work-items * per_item + rows * per_row
 *
 * A row is the work-items of a group that have the same y and z. The compiler writes every field.
 */
struct devenq_bound {
   /* The most that any one work-item makes, leaving out those of per_row. */
   uint32_t per_item;

   /* Those that only a few work-items of a row can reach, as under `get_local_id(0) == 0`, added
    * up over those work-items.
    */
   uint32_t per_row;

   /* 1 if some call could not be counted. The other two fields then cover only the rest. */
   uint32_t is_open;
};
DEVENQ_ASSERT_SIZE(devenq_bound, 12);
