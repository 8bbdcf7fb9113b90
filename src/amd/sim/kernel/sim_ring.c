/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The kernel driver's scheduler. Each ring has a thread that feeds its jobs, in order, to an engine
 * of its own.
 */

#include <errno.h>
#include <unistd.h>

#include "util/os_time.h"
#include "util/timespec.h"
#include "util/u_thread.h"

#include "sim_kernel.h"

/* A job's last waves are held back for the next job to overtake, until somebody asks for its fence.
 * We are not told of a look at the user fence, so they also run after this much real time.
 */
#define LINGER_NS 20000000

bool
sim_fence_signalled(struct sim_device *device, struct sim_fence fence)
{
   struct sim_ring *ring = &device->rings[fence.ring];

   if (fence.seq <= ring->finished || device->exiting)
      return true;
   if (fence.seq > ring->wanted) {
      ring->wanted = fence.seq;
      cnd_signal(&ring->wake);
   }
   return false;
}

/* Signals the fence of a ring's oldest job, with whatever error it has been given. */
void
sim_ring_retire(struct sim_job *job)
{
   struct sim_device *device = job->device;

   device->rings[job->fence.ring].finished = job->fence.seq;
   device->last_active_ns = os_time_get_nano();
   list_del(&job->link);
   sim_job_destroy(job);

   cnd_broadcast(&device->fences_changed);
   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      if (!list_is_empty(&ring->jobs))
         cnd_signal(&ring->wake);
   }
}

/* A dependency on the job's own ring is left to the CP, so it does not count here. */
static bool
is_ready(const struct sim_job *job)
{
   util_dynarray_foreach (&job->dependencies, struct sim_fence, fence) {
      if (fence->ring != job->fence.ring && !sim_fence_signalled(job->device, *fence))
         return false;
   }
   return true;
}

/* Puts on the ring what it has room for. A job whose context has met with a timeout gets an error
 * instead, and will not run (drm_sched_entity_pop_job, amdgpu_job_prepare_job, amdgpu_job_run).
 */
static void
schedule(struct sim_ring *ring)
{
   unsigned count = 0;

   list_for_each_entry (struct sim_job, job, &ring->jobs, link) {
      if (count++ == SIM_MAX_SUBMISSIONS)
         return;
      if (job->state != SIM_JOB_QUEUED)
         continue;
      if (!is_ready(job))
         return;

      const struct sim_context *context = job->context;
      const bool lost = context->guilty || context->num_vram_losses != job->device->num_vram_losses;
      *sim_job_error(job) = lost ? -ECANCELED : sim_entity_error(job->entity);
      job->entity->last_scheduled = job->number;
      job->state = SIM_JOB_SCHEDULED;
   }
}

/* The engine calls this, without the lock. After soft recovery the CP has reached the fence as
 * usual, so the user fence is written, and only the error tells (amdgpu_ring_soft_recovery).
 */
static void
signal_job(struct sim_submission *submission)
{
   struct sim_job *job = container_of(submission, struct sim_job, submission);
   struct sim_device *device = job->device;
   struct sim_ring *ring = &device->rings[job->fence.ring];

   mtx_lock(&device->lock);
   if (submission->waves_were_killed) {
      sim_log("recovered by killing the waves");
      *sim_job_error(job) = -ENODATA;
      device->num_resets++;
   }
   if (job->user_fence_bo) {
      /* Releases the job's writes to whoever polls the user fence. */
      void *user_fence = sim_storage_data(&job->user_fence_bo->storage, job->user_fence_offset, 8);
      __atomic_store_n((uint64_t *)user_fence, job->number, __ATOMIC_RELEASE);
   }
   sim_ring_retire(job);
   schedule(ring);
   mtx_unlock(&device->lock);
}

/* The kernel driver makes the CP wait for the jobs before only in these cases: another context
 * had the ring, the TLBs need a flush, or the job depends on one of them (amdgpu_ib_schedule).
 */
static bool
needs_pipeline_sync(const struct sim_ring *ring, const struct sim_job *job)
{
   util_dynarray_foreach (&job->dependencies, struct sim_fence, fence) {
      if (fence->ring == job->fence.ring && fence->seq > ring->finished)
         return true;
   }
   return job->entity != ring->last_entity || job->num_unmappings != ring->last_num_unmappings;
}

/* Starts a job, or with NULL finishes the oldest. */
static void
run_engine(struct sim_ring *ring, struct sim_job *job)
{
   struct sim_device *device = ring->device;

   if (job) {
      job->state = SIM_JOB_STARTED;
      job->submission.waits_for_earlier_jobs = needs_pipeline_sync(ring, job);
      ring->last_entity = job->entity;
      ring->last_num_unmappings = job->num_unmappings;
   }

   ring->in_engine = true;
   mtx_unlock(&device->lock);
   const bool ran = job ? sim_engine_start(ring->engine, &job->submission)
                        : sim_engine_finish_oldest(ring->engine);
   mtx_lock(&device->lock);
   ring->in_engine = false;

   if (device->resetting)
      cnd_broadcast(&device->fences_changed);
   else if (!ran && !device->exiting)
      sim_recover(ring);
}

static struct sim_job *
next_to_start(const struct sim_ring *ring)
{
   list_for_each_entry (struct sim_job, job, &ring->jobs, link) {
      if (job->state != SIM_JOB_STARTED)
         return job->state == SIM_JOB_SCHEDULED && !*sim_job_error(job) ? job : NULL;
   }
   return NULL;
}

/* Returns whether the time ran out. */
static bool
linger(struct sim_ring *ring)
{
   struct timespec until;

   timespec_get(&until, TIME_UTC);
   timespec_add_nsec(&until, &until, LINGER_NS);
   return cnd_timedwait(&ring->wake, &ring->device->lock, &until) == thrd_timedout;
}

static int
ring_thread(void *data)
{
   struct sim_ring *ring = data;
   struct sim_device *device = ring->device;

   u_thread_setname("amdgpu-sim");
   mtx_lock(&device->lock);
   while (!device->exiting) {
      schedule(ring);

      struct sim_job *next = next_to_start(ring);
      struct sim_job *oldest =
         list_is_empty(&ring->jobs) ? NULL : list_first_entry(&ring->jobs, struct sim_job, link);

      if (device->resetting || !oldest || oldest->state == SIM_JOB_QUEUED)
         cnd_wait(&ring->wake, &device->lock);
      else if (*sim_job_error(oldest))
         sim_ring_retire(oldest);
      else if (next || ring->wanted > ring->finished || !list_is_singular(&ring->jobs))
         run_engine(ring, next);
      else if (linger(ring))
         ring->wanted = ring->submitted;
   }
   mtx_unlock(&device->lock);
   return 0;
}

static bool
start_ring(struct sim_ring *ring)
{
   ring->engine = sim_engine_create(&ring->device->chip, ring == ring->device->rings);
   ring->process = getpid();

   if (ring->engine && u_thread_create(&ring->thread, ring_thread, ring) != thrd_success) {
      sim_engine_destroy(ring->engine);
      ring->engine = NULL;
   }
   return ring->engine;
}

int
sim_ring_push(struct sim_job *job)
{
   struct sim_entity *entity = job->entity;
   struct sim_ring *ring = &job->device->rings[entity->ring];

   if (job->device->exiting)
      return -ENODEV;
   if (!ring->engine && !start_ring(ring))
      return -ENOMEM;

   job->submission.seed = entity->last_submitted;
   job->submission.signal = signal_job;
   job->number = ++entity->last_submitted;
   job->fence = (struct sim_fence){entity->ring, ++ring->submitted};
   entity->fences[job->number % SIM_NUM_KEPT_FENCES] = (struct sim_kept_fence){.fence = job->fence};

   list_addtail(&job->link, &ring->jobs);
   schedule(ring);
   cnd_signal(&ring->wake);
   return 0;
}

/* Abandons the work in flight. */
void
sim_rings_stop(struct sim_device *device)
{
   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      /* The child of a fork has the ring, but not its thread. */
      if (!ring->engine || ring->process != getpid())
         continue;

      mtx_lock(&device->lock);
      device->exiting = true;
      sim_engine_interrupt(ring->engine);
      cnd_signal(&ring->wake);
      cnd_broadcast(&device->fences_changed);
      mtx_unlock(&device->lock);

      thrd_join(ring->thread, NULL);
   }

   /* Until every thread has ended, one in a reset may use the engine of another. */
   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      if (ring->engine && ring->process == getpid())
         sim_engine_destroy(ring->engine);
   }
}
