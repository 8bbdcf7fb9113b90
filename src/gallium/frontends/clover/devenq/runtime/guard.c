/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* DEVENQ_DEBUG=bounds. The winsys packs small buffers together, so a kernel that runs off one
 * lands in another. Here each ends where its last page does, and the GPU faults instead.
 */

#include "guard.h"

#include "util/u_math.h"

#define GPU_PAGE_B 4096

/* An address fails if shared virtual memory, or a buffer from a lap ago, is there. */
#define MAX_TRIES 64

/* An array stays aligned for its elements, as its size is a multiple of theirs. */
size_t
devenq_guard_offset(size_t size_B)
{
   return devenq_debug(DEVENQ_DEBUG_BOUNDS) ? -align64(size_B, sizeof(uint32_t)) % GPU_PAGE_B : 0;
}

/* The addresses go round and round the second quarter of those that the device allows. */
struct pipe_resource *
devenq_guarded_buffer_create(struct devenq_device *dev, struct pipe_global_buffer info)
{
   static uint64_t passed_B;
   const uint64_t quarter_B = dev->memory.address_limit / 4;
   const uint64_t step_B = align64(info.size_B + DEVENQ_GUARD_GAP_B, DEVENQ_GUARD_GAP_B);
   struct pipe_resource *buffer = NULL;

   for (unsigned i = 0; !buffer && i < MAX_TRIES; i++) {
      const uint64_t offset = (p_atomic_add_return(&passed_B, step_B) - step_B) % quarter_B;

      info.address = quarter_B + offset;
      buffer = dev->driver->create_buffer(dev->screen, &info);
   }
   return buffer;
}
