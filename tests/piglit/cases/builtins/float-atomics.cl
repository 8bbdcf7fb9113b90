/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* cl_ext_float_atomics, in each address space. Every sum is exact in any order. */

//! also unoptimised

//! launch floats 200 200
//! expect 0 : 50 -199 199 50 -199 199
//! clear
//! launch doubles 200 200
//! expect 0 : 50 -199 199 50 -199 199

#define UPDATE(p, T, generic_pointer)                                                              \
   atomic_fetch_add(p, (T)0.5);                                                                    \
   atomic_fetch_sub_explicit(generic_pointer, (T)0.25, memory_order_relaxed);                      \
   atomic_fetch_min(p + 1, -(T)id);                                                                \
   atomic_fetch_max_explicit(p + 2, (T)id, memory_order_relaxed, memory_scope_work_group)

#define KERNEL(name, T)                                                                            \
   kernel void name(global int *out)                                                               \
   {                                                                                               \
      local atomic_##T shared[3];                                                                  \
      global atomic_##T *far = (global atomic_##T *)(out + 64);                                    \
      const uint id = get_local_id(0);                                                             \
                                                                                                   \
      if (id < 3)                                                                                  \
         atomic_init(shared + id, 0);                                                              \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
      UPDATE(shared, T, (atomic_##T *)shared);                                                     \
      UPDATE(far, T, (atomic_##T *)far);                                                           \
      barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);                                         \
      if (id < 3) {                                                                                \
         out[id] = atomic_load(shared + id);                                                       \
         out[3 + id] = atomic_load(far + id);                                                      \
      }                                                                                            \
   }
KERNEL(floats, float)
KERNEL(doubles, double)
