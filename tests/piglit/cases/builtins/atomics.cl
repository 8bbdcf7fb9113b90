/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The C11 atomics: what each returns and leaves, and that contending work-items
 * lose no update, with orders and scopes that are known only at run time.
 */

//! also unoptimised
//! no-spirv O0 O2

//! launch results 1 1
//! expect 0 : 5 8 6 14 12 9 -3 7 0 7 1 4
//! expect 12 : 5 8 6 14 12 9 -3 7 0 7 1 4
//! expect 24 : 9 -3 9 -3
//! expect 28 : 3 5 0 1 9
//! expect 33 : 0 1 0 40
//! clear
//! launch contend 320 64
//! expect 0 : 320 0 640 160 320
//! expect 8 : -320 319

#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable

#define SEQUENCE(T, object)                                                                        \
   do {                                                                                            \
      T expected = 0;                                                                              \
      atomic_init(object, 5);                                                                      \
      *out++ = atomic_fetch_add(object, (T)3);                                                     \
      *out++ = atomic_fetch_sub_explicit(object, (T)2, memory_order_release);                      \
      *out++ = atomic_fetch_or(object, (T)12);                                                     \
      *out++ = atomic_fetch_and(object, (T)13);                                                    \
      *out++ = atomic_fetch_xor(object, (T)5);                                                     \
      *out++ = atomic_fetch_min(object, (T)(-3));                                                  \
      *out++ = atomic_fetch_max(object, (T)7);                                                     \
      *out++ = atomic_load_explicit(object, memory_order_acquire, memory_scope_work_group);        \
      *out++ = atomic_compare_exchange_strong(object, &expected, 4);                               \
      *out++ = expected;                                                                           \
      *out++ = atomic_compare_exchange_strong(object, &expected, 4);                               \
      *out++ = atomic_exchange(object, 0);                                                         \
   } while (0)

#define UNSIGNED_ORDER(T, object)                                                                  \
   do {                                                                                            \
      atomic_store(object, 9);                                                                     \
      atomic_fetch_min(object, (T)(-3));                                                           \
      *out++ = atomic_fetch_max(object, (T)(-3));                                                  \
      *out++ = atomic_load(object);                                                                \
   } while (0)

global atomic_long wide;
global atomic_uint word;
global atomic_double real = ATOMIC_VAR_INIT(1.25);
global atomic_flag flag = ATOMIC_FLAG_INIT;
global atomic_uintptr_t address = ATOMIC_VAR_INIT(48);

kernel void
results(global int *out)
{
   local atomic_int shared;
   local atomic_ulong shared_wide;
   local atomic_float shared_real;

   SEQUENCE(int, &shared);
   SEQUENCE(long, &wide);
   UNSIGNED_ORDER(uint, &word);
   UNSIGNED_ORDER(ulong, &shared_wide);

   double expected = 1;
   atomic_store(&shared_real, 1.5f);
   *out++ = 2 * atomic_exchange(&shared_real, 0);
   *out++ = 4 * atomic_load(&real);
   *out++ = atomic_compare_exchange_strong(&real, &expected, 4.5);
   *out++ = atomic_compare_exchange_strong(&real, &expected, 4.5);
   *out++ = 2 * atomic_load(&real);

   *out++ = atomic_flag_test_and_set(&flag);
   *out++ = atomic_flag_test_and_set_explicit(&flag, memory_order_acquire);
   atomic_flag_clear(&flag);
   *out++ = atomic_flag_test_and_set(&flag);
   atomic_fetch_add(&address, (ptrdiff_t)-8);
   *out++ = atomic_load(&address);
}

constant memory_order orders[] = {
   memory_order_relaxed, memory_order_acquire, memory_order_release,
   memory_order_acq_rel, memory_order_seq_cst,
};

kernel void
contend(global int *out)
{
   const int id = get_global_id(0);
   const memory_order order = orders[id % 5];
   const memory_scope scope = id % 2 ? memory_scope_device : memory_scope_all_svm_devices;
   global atomic_int *words = (global atomic_int *)out;

   atomic_fetch_add_explicit(&words[0], 1, order, scope);
   atomic_work_item_fence(CLK_GLOBAL_MEM_FENCE, order, scope);
   atomic_fetch_add_explicit((global atomic_ulong *)&words[2], 0x80000002ul, order, scope);
   atomic_fetch_sub(&words[8], 1);
   atomic_fetch_max_explicit(&words[9], id, order);

   int seen = 0;
   while (!atomic_compare_exchange_weak_explicit(&words[4], &seen, seen + 1, order,
                                                 memory_order_relaxed, scope))
      continue;
}
