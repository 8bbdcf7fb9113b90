/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A plain load sees what an acquire or a barrier has made visible, even if its address is uniform.
 * Each reader first loads the word beside it, which puts the old value in the scalar cache.
 */

#define GROUP    memory_scope_work_group
#define ANYWHERE (CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE)

#define TAKE(flag, order) atomic_exchange_explicit(flag, 0, order, GROUP)

/* The first work-item asks for a word, and the last writes it. `wait` waits for the answer. */
#define KERNEL(name, wait)                                                                         \
   kernel void name(global int *out, int slot)                                                     \
   {                                                                                               \
      local atomic_int question, answer;                                                           \
      global int *words = out + 1024 * (slot + 1);                                                 \
                                                                                                   \
      if (get_local_id(0) == 0) {                                                                  \
         atomic_init(&question, 0);                                                                \
         atomic_init(&answer, 0);                                                                  \
      }                                                                                            \
      barrier(CLK_LOCAL_MEM_FENCE);                                                                \
                                                                                                   \
      if (get_local_id(0) == 0) {                                                                  \
         atomic_exchange_explicit(&question, 1 + words[1], memory_order_relaxed, GROUP);           \
         wait;                                                                                     \
         out[slot] = words[0];                                                                     \
      }                                                                                            \
      sub_group_barrier(0);                                                                        \
                                                                                                   \
      if (get_local_id(0) == 127) {                                                                \
         while (!TAKE(&question, memory_order_relaxed))                                            \
            ;                                                                                      \
         words[0] = 77;                                                                            \
         atomic_exchange_explicit(&answer, 1, memory_order_seq_cst, GROUP);                        \
      }                                                                                            \
   }

//! launch after_fence 128 128 0
//! launch after_exchange 128 128 1
//! launch after_comparison 128 128 2
//! expect 0 : 77 77 77
KERNEL(after_fence, {
   while (!TAKE(&answer, memory_order_relaxed))
      ;
   atomic_work_item_fence(ANYWHERE, memory_order_acquire, GROUP);
})

KERNEL(after_exchange, {
   while (!TAKE(&answer, memory_order_seq_cst))
      ;
})

KERNEL(after_comparison, {
   for (int one = 1; !atomic_compare_exchange_strong(&answer, &one, 0); one = 1)
      ;
})

/* Each wave writes its own word and reads the next wave's, which it cannot have written itself. */

//! clear
//! launch after_barrier 256 256
//! expect 1024 x64 : 1
kernel __attribute__((reqd_work_group_size(256, 1, 1))) void
after_barrier(global int *out)
{
   global int *word = out + get_local_id(0) / 64;

   word[0] = word[8] + 1;
   barrier(CLK_GLOBAL_MEM_FENCE);
   out[1024 + get_local_id(0)] = word[1];
}
