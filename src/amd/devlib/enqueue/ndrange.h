/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Checks an ndrange_t, and chooses its local size if it has none. */

#pragma once

#include "builtins/item.h"

struct devenq_geometry {
   bool valid;
   uint3 global_size;
   uint3 local_size;
   uint num_groups;
};

/* With `uniform`, the local size must divide the global size. */
struct devenq_geometry __devenq_geometry(private const ndrange_t *range, bool uniform);

uint __devenq_block_group_size(uint block);
