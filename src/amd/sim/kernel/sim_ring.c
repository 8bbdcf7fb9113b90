/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rings. Each is a thread that runs its jobs in order, on an engine of its own. */

#include <errno.h>
#include <unistd.h>

#include "util/u_thread.h"

#include "sim_kernel.h"

struct ring {
   struct sim_engine *engine; /* NULL until the first job */
   thrd_t thread;
   pid_t process;
   cnd_t job_added;
   struct list_head jobs;
   uint64_t submitted;
   uint64_t finished;
};

static struct ring rings[SIM_NUM_RINGS];

bool
sim_fence_signalled(struct sim_fence fence)
{
   return fence.seq <= rings[fence.ring].finished || sim.exiting;
}

/* After a timeout the kernel driver marks the context guilty, drops its other jobs, and signals
 * their fences without writing the user fences (amdgpu_job_run).
 */
static void
run_job(struct ring *ring, struct sim_job *job)
{
   util_dynarray_foreach (&job->dependencies, struct sim_fence, fence)
      sim_fence_wait(*fence, UINT64_MAX);
   if (job->context->guilty)
      return;

   mtx_unlock(&sim.lock);
   const bool finished = sim_engine_run(ring->engine, &job->submission);
   if (finished && job->user_fence_bo) {
      /* Releases the job's writes to whoever polls the user fence. */
      void *user_fence = sim_storage_data(&job->user_fence_bo->storage, job->user_fence_offset, 8);
      __atomic_store_n((uint64_t *)user_fence, job->fence.seq, __ATOMIC_RELEASE);
   }
   mtx_lock(&sim.lock);
   job->context->guilty |= !finished;
}

static int
ring_thread(void *data)
{
   struct ring *ring = data;

   u_thread_setname("amdgpu-sim");
   mtx_lock(&sim.lock);
   while (!sim.exiting) {
      if (list_is_empty(&ring->jobs)) {
         cnd_wait(&ring->job_added, &sim.lock);
         continue;
      }

      struct sim_job *job = list_first_entry(&ring->jobs, struct sim_job, link);
      run_job(ring, job);
      ring->finished = job->fence.seq;
      list_del(&job->link);
      sim_job_destroy(job);
      cnd_broadcast(&sim.fences_changed);
   }
   mtx_unlock(&sim.lock);
   return 0;
}

static bool
start_ring(struct ring *ring)
{
   ring->engine = sim_engine_create(&sim.chip, ring == &rings[0]);
   ring->process = getpid();
   cnd_init(&ring->job_added);
   list_inithead(&ring->jobs);

   if (ring->engine && u_thread_create(&ring->thread, ring_thread, ring) != thrd_success) {
      sim_engine_destroy(ring->engine);
      ring->engine = NULL;
   }
   return ring->engine;
}

int
sim_ring_push(struct sim_job *job)
{
   struct ring *ring = &rings[job->fence.ring];

   if (sim.exiting)
      return -ENODEV;
   if (!ring->engine && !start_ring(ring))
      return -ENOMEM;

   job->fence.seq = ++ring->submitted;
   list_addtail(&job->link, &ring->jobs);
   cnd_signal(&ring->job_added);
   return 0;
}

/* Abandons the work in flight. This runs after the application's exit handlers, which may still
 * use the GPU, and before the destructors of LLVM, which the rings use.
 */
__attribute__((destructor)) static void
stop_rings(void)
{
   for (struct ring *ring = rings; ring < rings + SIM_NUM_RINGS; ring++) {
      /* The child of a fork has the ring, but not its thread. */
      if (!ring->engine || ring->process != getpid())
         continue;

      mtx_lock(&sim.lock);
      sim.exiting = true;
      sim_engine_abandon(ring->engine);
      cnd_signal(&ring->job_added);
      cnd_broadcast(&sim.fences_changed);
      mtx_unlock(&sim.lock);

      thrd_join(ring->thread, NULL);
      sim_engine_destroy(ring->engine);
   }
}
