/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A region of three dimensions is worked through in order: row by row, and slice by slice. A
 * stretch of that order is made of a few boxes, and the GPU takes one box at a time.
 */

#pragma once

#include <stdint.h>

#include "util/macros.h"

struct devenq_box {
   uint64_t start[3], size[3];
};

/* The largest box that starts with the region's element number `at`, and has at most `limit`
 * elements that follow each other. It is part of a row, or whole rows, or whole slices.
 */
static inline struct devenq_box
devenq_box_at(const uint64_t region[3], uint64_t at, uint64_t limit)
{
   struct devenq_box box = {
      .start = {at % region[0], at / region[0] % region[1], at / region[0] / region[1]},
      .size = {1, 1, 1},
   };

   for (unsigned dim = 0; dim < 3; dim++) {
      box.size[dim] = MIN2(region[dim] - box.start[dim], limit);
      if (box.size[dim] < region[dim])
         break;
      limit /= region[dim];
   }
   return box;
}

static inline uint64_t
devenq_box_volume(const struct devenq_box *box)
{
   return box->size[0] * box->size[1] * box->size[2];
}
