/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// Which blocks become tasks. The last number of each check is the block's traits: 1 if it can
// enqueue, 2 if it is a task, 4 if it can run in place, 8 if its ranges have one dimension, and 256
// times its number as a task.
// PASS: find-tasks

#define SMALL(block) enqueue_kernel(get_default_queue(), 0, ndrange_1D(2), block)
#define LARGE(block) enqueue_kernel(get_default_queue(), 0, ndrange_1D(256, 64), block)

// CHECK-LABEL: define {{.*}} @parent.body(
kernel void
parent(global int *out, volatile global int *flag, int count)
{
   // CHECK: @__enqueue_prep_0({{.*}}, i32 {{[01]}}, i32 10, ptr
   SMALL(^{ out[get_global_id(0)] = get_sub_group_size(); });

   // A loop that ends by itself waits for nobody, and neither does a lock-free update.
   // CHECK: @__enqueue_prep_0({{.*}}, i32 {{[01]}}, i32 266, ptr
   SMALL(^{
      for (int i = 0; i < count; i++)
         out[atomic_inc(out + 1)] = i;

      int old;
      do {
         old = out[2];
      } while (atomic_cmpxchg(out + 2, old, 3 * old) != old);

      float expected;
      float found = 0;
      do {
         expected = found;
         found = as_float(atomic_cmpxchg(out + 3, as_int(expected), as_int(expected + 1)));
      } while (as_int(found) != as_int(expected));

      int seen = 0;
      while (!atomic_compare_exchange_weak((global atomic_int *)out + 4, &seen, 3 * seen)) {}
   });

   // CHECK-COUNT-6: @__enqueue_prep_0({{.*}}, i32 {{[01]}}, i32 8, ptr
   LARGE(^{ out[0] = 1; });
   SMALL(^{ barrier(CLK_GLOBAL_MEM_FENCE); });
   SMALL(^{ out[0] = work_group_reduce_add(1); });
   SMALL(^{ out[0] = *flag; });
   SMALL(^{
      while (atomic_cmpxchg(out, 0, 1)) {}
   });
   SMALL(^{
      atomic_store_explicit((global atomic_int *)out, 1, memory_order_release,
                            memory_scope_work_group);
   });
}
