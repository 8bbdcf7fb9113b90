/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// A test of a status counts as a use, even if nothing comes of it. The last argument of each note
// says whether the status is ignored.
// PASS: ignored-statuses

bool
is_refused(global int *out)
{
   return enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ out[0] = 1; }) != CLK_SUCCESS;
}

// CHECK-LABEL: define {{.*}} @parent.body(
kernel void
parent(global int *out)
{
   // CHECK: @__devenq_note_refusal({{.*}}, i32 1)
   is_refused(out);

   // CHECK: @__devenq_note_refusal({{.*}}, i32 0)
   // CHECK-NOT: call {{.*}} @__devenq_status_is_tested
   if (is_refused(out))
      return;
}
