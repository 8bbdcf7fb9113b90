/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the kernel driver does with a ring that hangs, once soft recovery has failed or was not
 * tried. This follows amdgpu_job_timedout and amdgpu_device_gpu_recover in Linux 6.12.
 */

#include <errno.h>

#include "sim_kernel.h"

/* Fails the jobs that are on the ring, without writing their user fences
 * (amdgpu_fence_driver_force_completion).
 */
static void
reset_ring(struct sim_ring *ring)
{
   sim_engine_reset(ring->engine);

   list_for_each_entry_safe (struct sim_job, job, &ring->jobs, link) {
      if (job->state == SIM_JOB_QUEUED)
         break;
      if (!*sim_job_error(job))
         *sim_job_error(job) = -ECANCELED;
      sim_ring_retire(job);
   }
   cnd_signal(&ring->wake);
}

static void
stop_engines(struct sim_device *device)
{
   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      if (ring->in_engine)
         sim_engine_interrupt(ring->engine);
      while (ring->in_engine)
         cnd_wait(&device->fences_changed, &device->lock);
   }
}

/* Innocent jobs on the other rings are lost too. */
static void
reset_device(struct sim_device *device, bool lose_vram)
{
   device->resetting = true;
   stop_engines(device);
   device->resetting = false;

   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      if (ring->engine)
         reset_ring(ring);
   }
   if (lose_vram) {
      sim_bo_lose_vram(device);
      device->num_vram_losses++;
   }
}

void
sim_recover(struct sim_ring *ring)
{
   struct sim_job *hung = list_first_entry(&ring->jobs, struct sim_job, link);
   const bool lose_vram = sim_options.recovery == SIM_FULL_RESET_LOSING_VRAM;

   *sim_job_error(hung) = -ETIME;
   ring->device->num_resets++;

   if (sim_options.recovery <= SIM_RING_RESET) {
      sim_log("recovered by resetting the ring");
      reset_ring(ring);
   } else {
      sim_log("recovered by resetting the GPU%s", lose_vram ? "; VRAM is lost" : "");
      hung->context->guilty = true;
      reset_device(ring->device, lose_vram);
   }
}
