/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "pace.h"

#include "util/macros.h"
#include "util/u_debug.h"

#include "amd/devlib/abi/slice.h"

DEBUG_GET_ONCE_NUM_OPTION(cut_us, "DEVENQ_CUT_US", 32000)

/* A cautious time for one instruction of one wave. A GPU with two compute units is quicker. */
#define INSTRUCTION_NS 4

/* Slices get smaller only after one has taken this long. Making them smaller for less would leave
 * much of the GPU idle where single groups are slow.
 */
#define ALARMING_NS (6 * devenq_batch_ns())

/* Where groups take long, and more of them have turned out to take no longer than one, the GPU is
 * far from full. Slices then grow by this factor, as long as that many in a row would be harmless.
 */
#define QUICK_GROWTH     8
#define MAX_QUICK_NS     1e9
#define NO_LONGER_FACTOR 1.25

/* The GPU counts the limits in 32 bits of its clock's ticks. */
uint64_t
devenq_batch_ns(void)
{
   return CLAMP(debug_get_option_cut_us(), 1, 10000000) * 1000 / 2;
}

/* A smaller launch is not taken to be quicker, since its groups may all have run at once. A kernel
 * that has never been timed could take any time.
 */
uint64_t
devenq_pace_expected_ns(const struct devenq_kernel_pace *pace, double waves)
{
   if (!pace->last_ns)
      return devenq_batch_ns();
   return MIN2(pace->last_ns * MAX2(waves / pace->last_waves, 1), devenq_batch_ns());
}

/* The clock cannot stop groups that have started, and those that start together share the GPU. So
 * a kernel of which nothing is known starts with one group. But groups that may wait for each other
 * get every chance to run together.
 */
uint64_t
devenq_pace_slice_groups(const struct devenq_kernel_pace *pace, const struct devenq_kernel *kernel,
                         unsigned group_waves)
{
   double waves = pace->slice_waves;

   if (kernel->may_wait)
      waves = DEVENQ_MAX_SLICE_WAVES;
   else if (!waves && kernel->max_instructions)
      waves = devenq_batch_ns() / ((double)kernel->max_instructions * INSTRUCTION_NS);

   return MAX2(MIN2(waves, DEVENQ_MAX_SLICE_WAVES) / group_waves, 1);
}

void
devenq_pace_learn(struct devenq_kernel_pace *pace, const struct devenq_timing *timing)
{
   const double waves = (double)timing->groups * timing->group_waves;

   pace->last_ns = timing->ns;
   pace->last_waves = waves;
   if (timing->has_descendants)
      return;

   if (timing->filled_job && timing->groups == 1)
      pace->lone_ns = timing->ns;

   /* The groups may be slow by themselves, or only because they share the GPU. A slice of one
    * group will tell which.
    */
   if (timing->groups > 1 && timing->ns > MAX2(ALARMING_NS, 4 * pace->lone_ns)) {
      pace->slice_waves = 1;
      return;
   }

   /* No slice is quicker than one group, and only longer ones show whether the GPU has room. */
   const double aim_ns = MAX2(devenq_batch_ns(), 2 * pace->lone_ns);
   const bool has_room = timing->groups > 1 && timing->ns < NO_LONGER_FACTOR * pace->lone_ns &&
                         timing->ns * QUICK_GROWTH < MAX_QUICK_NS;

   if (timing->filled_job)
      pace->slice_waves = waves * MAX2(aim_ns / timing->ns, has_room ? QUICK_GROWTH : 1);
}
