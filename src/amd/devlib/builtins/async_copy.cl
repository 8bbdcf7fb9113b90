/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Copies between global and local memory. libclc's divide the work by the
 * hardware's ids, which are wrong for a child and for a group that is not full.
 *
 * Each work-item copies its share at once, so waiting is only a barrier. A vector of
 * three is copied as one of four, which an assignment would not do.
 */

#include "builtin.h"
#include "item.h"

#define COPY(T, to, from, dst_index, src_index)                                                    \
   event_t OVERLOAD async_work_group_strided_copy(to T *dst, const from T *src, size_t count,      \
                                                  size_t stride, event_t event)                    \
   {                                                                                               \
      const uint group_size = devenq_volume(__devenq_item()->local_size);                          \
                                                                                                   \
      _Pragma("nounroll") for (size_t i = get_local_linear_id(); i < count; i += group_size)       \
      {                                                                                            \
         __builtin_memcpy(&dst[dst_index], &src[src_index], sizeof(T));                            \
      }                                                                                            \
      return event;                                                                                \
   }                                                                                               \
   event_t OVERLOAD async_work_group_copy(to T *dst, const from T *src, size_t count,              \
                                          event_t event)                                           \
   {                                                                                               \
      return async_work_group_strided_copy(dst, src, count, 1, event);                             \
   }

#define COPIES(N, T)                                                                               \
   COPY(T##N, __local, __global, i, (i * stride))                                                  \
   COPY(T##N, __global, __local, (i * stride), i)                                                  \
                                                                                                   \
   /* The hint has no instruction to become. */                                                    \
   void OVERLOAD prefetch(const __global T##N *p, size_t count)                                    \
   {                                                                                               \
   }

#define COPIES_OF_TYPE(T) EACH_WIDTH(COPIES, T)
EACH_SCALAR(COPIES_OF_TYPE)
COPIES_OF_TYPE(half)

void OVERLOAD
wait_group_events(int count, event_t *events)
{
   barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
}
