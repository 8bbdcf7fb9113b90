/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernel that copies and fills for the host. */

#pragma once

#include "types.h"

/* A work-item moves a piece at a time: the part of a row that lies in one aligned block of this
 * many bytes of the destination.
 */
#define DEVENQ_COPY_PIECE_B 16

#define DEVENQ_COPY_LANES        256
#define DEVENQ_COPY_GROUP_PIECES (4 * DEVENQ_COPY_LANES)

/* A fill's source is its pattern, repeated to this length and for one piece more. */
#define DEVENQ_FILL_PERIOD_B 128

/* The kernel's arguments, which the host writes. */
struct devenq_copy {
   DEVENQ_PTR(uint8_t) dst;
   DEVENQ_PTR(uint8_t) src;
   uint64_t dst_row_pitch, dst_slice_pitch;
   uint64_t src_row_pitch, src_slice_pitch;

   /* Byte x of a row comes from byte x & src_mask of the source's row. */
   uint32_t src_mask;

   uint32_t row_B;
   uint32_t row_pieces; /* Enough for any row. One that is better aligned leaves the last empty. */
   uint32_t slice_rows;
   uint32_t num_pieces; /* In all the rows of all the slices. */

   /* This many groups at the start have only whole pieces of the first row, with an aligned
    * source. They skip all of the arithmetic.
    */
   uint32_t num_plain_groups;
};
DEVENQ_ASSERT_SIZE(devenq_copy, 72);
