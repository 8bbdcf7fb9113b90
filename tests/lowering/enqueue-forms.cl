/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// Each of clang's four calls becomes a pair. A block has one number however often it is enqueued.
// PASS: enqueue

// CHECK-LABEL: define {{.*}} @forms.body(
kernel void
forms(global int *out)
{
   queue_t q = get_default_queue();
   clk_event_t first, second;
   void (^twice)(void) = ^{ out[0]++; };

   // CHECK: [[T0:%.*]] = call i64 @__enqueue_prep_0(ptr addrspace(1) %{{[0-9]+}}, i32 1,
   // CHECK-SAME: i32 8,
   // CHECK-NEXT: [[S0:%.*]] = call i32 @__enqueue_internal_0(i64 [[T0]], i32 1,
   // CHECK-NEXT: call void @__devenq_note_refusal(i32 [[S0]], i32 [[@LINE+3]], i32 0)
   // CHECK-NEXT: [[OK:%.*]] = icmp eq i32 [[S0]], 0
   // CHECK-NEXT: select i1 [[OK]], i32 0, i32 -101
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), twice);

   // CHECK: [[T1:%.*]] = call i64 @__enqueue_prep_0(ptr addrspace(1) %{{[0-9]+}}, i32 1,
   // CHECK-NEXT: call i32 @__enqueue_internal_0(i64 [[T1]], i32 1,
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 0, NULL, &first, twice);

   // CHECK: [[T2:%.*]] = call i64 @__enqueue_prep_2(ptr addrspace(1) %{{[0-9]+}}, i32 2,
   // CHECK-NEXT: call i32 @__enqueue_internal_2(i64 [[T2]], i32 2,
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), ^(local void *a, local void *b){},
                  4u, 8u);

   // CHECK: [[T3:%.*]] = call i64 @__enqueue_prep_10(ptr addrspace(1) %{{[0-9]+}}, i32 3,
   // CHECK-NEXT: call i32 @__enqueue_internal_10(i64 [[T3]], i32 3,
   enqueue_kernel(q, CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), 1, &first, &second,
                  ^(local void *a, local void *b, local void *c, local void *d, local void *e,
                    local void *f, local void *g, local void *h, local void *i, local void *j){},
                  1u, 2u, 3u, 4u, 5u, 6u, 7u, 8u, 9u, 10u);

   // CHECK-NOT: call {{.*}} @__enqueue_kernel_
}
