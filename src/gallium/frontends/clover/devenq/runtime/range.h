/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "code.h"

/* All three dimensions are filled in. */
struct devenq_range {
   uint32_t offset[3], global_size[3], local_size[3];
   bool is_empty; /* and then it has no local size */
};

/* Checks a launch's range, and chooses a local size if it has none. */
cl_int devenq_range_init(struct devenq_range *range, const struct devenq_launch_info *info);

/* Returns where a local argument goes, and moves `end` past it. */
uint64_t devenq_place_local(uint64_t *end, size_t size_B);
