/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the lowering calls in a program that is traced, and in no other. A child's
 * id is that of the record of its enqueue, and is kept in its wrap.
 */

#include "board.h"
#include "builtins/hidden.h"
#include "ndrange.h"
#include "trace.h"

static struct devenq_trace_record
new_record(uint kind)
{
   return (struct devenq_trace_record){
      .kind = kind,
      .id = __devenq_item()->sizes.trace_id,
      .ticks = devenq_clock(),
   };
}

/* The ticket's low half is the wrap, if the enqueue succeeded. */
void
__devenq_trace_enqueue(int status, uint line, ulong ticket, uint block,
                       private const ndrange_t *range, uint uniform)
{
   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   struct devenq_trace_record record = new_record(DEVENQ_TRACE_ENQUEUE);

   record.enqueue = (struct devenq_trace_enqueue){
      .status = status,
      .line = line,
      .block = block,
      .dims = range->workDimension,
      .global_size = {g.global_size.x, g.global_size.y, g.global_size.z},
      .local_size = {g.local_size.x, g.local_size.y, g.local_size.z},
   };

   const uint id = devenq_trace(__devenq_tree(), record);
   if (status == CLK_SUCCESS)
      devenq_wrap(__devenq_tree(), ticket)->sizes.trace_id = id ?: DEVENQ_NONE;
}

void
__devenq_trace_marker(int status, uint line)
{
   struct devenq_trace_record record = new_record(DEVENQ_TRACE_ENQUEUE);

   record.enqueue =
      (struct devenq_trace_enqueue){.status = status, .line = line, .block = DEVENQ_NONE};
   if (status != CLK_SUCCESS)
      devenq_trace(__devenq_tree(), record);
}
