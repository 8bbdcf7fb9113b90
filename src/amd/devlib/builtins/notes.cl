/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the lowering calls in a program that is checked or profiled, and in no other. */

#include "enqueue/board.h"
#include "hidden.h"

/* The watcher's number for the running command. The host puts a root's behind its arguments. */
uint
__devenq_command_number(uint is_child)
{
   __private const struct devenq_item *item = __devenq_item();

   return is_child ? item->sizes.trace_id
                   : *(constant uint *)(item->offset_address + sizeof(item->offset));
}

/* The ticket's low half is the wrap, if the enqueue succeeded. */
void
__devenq_number_child(int status, ulong ticket, uint number)
{
   if (status == CLK_SUCCESS)
      devenq_wrap(__devenq_tree(), ticket)->sizes.trace_id = number;
}

uint
__devenq_range_was_empty(void)
{
   return __devenq_item()->range_was_empty;
}

/* How many of the wave's lanes have just enqueued a child. */
uint
__devenq_count_children(int status)
{
   return __builtin_popcountl(devenq_ballot(status == CLK_SUCCESS));
}
