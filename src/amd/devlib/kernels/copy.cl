/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Copies or fills a box of bytes, whatever its pitches and its alignment. */

#include "abi/copy.h"

/* The hardware moves 16 bytes with one instruction from any address that is a multiple of 4. */
typedef uint4 __attribute__((aligned(4))) piece;

static void
move_piece(const struct devenq_copy *copy, uint number)
{
   const uint rows_before = number / copy->row_pieces;
   const uint row = rows_before % copy->slice_rows, slice = rows_before / copy->slice_rows;
   global uchar *dst = copy->dst + row * copy->dst_row_pitch + slice * copy->dst_slice_pitch;
   global uchar *src = copy->src + row * copy->src_row_pitch + slice * copy->src_slice_pitch;

   /* The first block of a row may begin before the row does. */
   const int block =
      number % copy->row_pieces * DEVENQ_COPY_PIECE_B - (uintptr_t)dst % DEVENQ_COPY_PIECE_B;
   const int start = __builtin_elementwise_max(block, 0);
   const int size_B =
      __builtin_elementwise_min(block + DEVENQ_COPY_PIECE_B, (int)copy->row_B) - start;

   dst += start;
   src += start & copy->src_mask;

   if (size_B == DEVENQ_COPY_PIECE_B && (uintptr_t)src % 4 == 0) {
      *(global piece *)dst = *(global piece *)src;
   } else if (size_B == DEVENQ_COPY_PIECE_B) {
      uchar16 bytes;
      __builtin_memcpy(&bytes, src, sizeof(bytes));
      *(global uchar16 *)dst = bytes;
   } else {
#pragma nounroll
      for (int i = 0; i < size_B; i++)
         dst[i] = src[i];
   }
}

kernel __attribute__((reqd_work_group_size(DEVENQ_COPY_LANES, 1, 1))) void
devenq_copy(struct devenq_copy copy)
{
   const uint group = __builtin_amdgcn_workgroup_id_x();
   const uint first = group * DEVENQ_COPY_GROUP_PIECES + __builtin_amdgcn_workitem_id_x();

   if (group < copy.num_plain_groups) {
      piece pieces[DEVENQ_COPY_GROUP_PIECES / DEVENQ_COPY_LANES];
      const uint count = sizeof(pieces) / sizeof(piece);

      /* All the loads come first, so that they are in flight together. */
      for (uint i = 0; i < count; i++) {
         const uint x = (first + i * DEVENQ_COPY_LANES) * DEVENQ_COPY_PIECE_B;
         pieces[i] = *(global piece *)(copy.src + (x & copy.src_mask));
      }
      for (uint i = 0; i < count; i++) {
         const uint x = (first + i * DEVENQ_COPY_LANES) * DEVENQ_COPY_PIECE_B;
         *(global piece *)(copy.dst + x) = pieces[i];
      }
      return;
   }

   const uint end =
      __builtin_elementwise_min((group + 1) * DEVENQ_COPY_GROUP_PIECES, copy.num_pieces);
#pragma nounroll
   for (uint number = first; number < end; number += DEVENQ_COPY_LANES)
      move_piece(&copy, number);
}
