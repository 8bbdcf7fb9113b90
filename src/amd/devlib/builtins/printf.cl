/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The device's side of printf, which the lowering calls with a finished record, and of traps. */

#include "abi/printf.h"
#include "hidden.h"
#include "wave.h"

int
__devenq_printf_write(const __private uint *record, uint size_B, uint enabled)
{
   __global struct devenq_printf_buffer *buffer = (__global void *)__devenq_printf_buffer();
   if (!enabled)
      return 0;

   /* Calls that go on failing must not make the count wrap. The first to fail takes it beyond the
    * size, which tells the host that output was lost.
    */
   if (devenq_load(&buffer->used_B) > buffer->size_B)
      return -1;

   const uint start_B = devenq_fetch_add(&buffer->used_B, size_B);
   __global uint *place = (__global uint *)buffer + start_B / 4;

   if (start_B + size_B <= buffer->size_B) {
      __builtin_memcpy(place, record, size_B);
      return 0;
   }

   /* The host reads up to a record with the number 0. */
   if (start_B < buffer->size_B)
      *place = 0;
   return -1;
}

void
__devenq_note_trap(uint line)
{
   __global struct devenq_printf_buffer *buffer = (__global void *)__devenq_printf_buffer();
   __global struct devenq_trap *trap = (__global void *)((__global char *)buffer + buffer->size_B);

   devenq_store(&trap->line_plus_1, line + 1);
}
