/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The objects of the amdgpu kernel driver: buffers, mappings, fences, contexts and jobs.
 *
 * A process has one set of handles and one address space on each device. Everything here is called
 * with the device's lock held, unless it says otherwise. An ioctl returns 0 or a negative errno.
 */

#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include <sys/types.h>

#include "c11/threads.h"
#include "util/list.h"
#include "util/u_dynarray.h"
#include "util/u_idalloc.h"

#include "cp/sim_engine.h"

/* A buffer's offset for mmap is its handle times this, plus a page for each device before its own.
 */
#define SIM_MMAP_HANDLE_B (1ull << 20)

/* Ring 0 is the graphics ring, and the others are compute rings. */
#define SIM_NUM_RINGS 5

/* How many of its fences a context remembers for each kind of ring: amdgpu_sched_jobs. */
#define SIM_NUM_KEPT_FENCES 32

/* Objects by handle. No handle is 0, and a table of zeros is an empty one. */
struct sim_handles {
   struct util_idalloc ids;
   struct util_dynarray objects;
};

uint32_t sim_handle_create(struct sim_handles *handles, void *object);
void *sim_handle_lookup(struct sim_handles *handles, uint32_t handle);
void *sim_handle_remove(struct sim_handles *handles, uint32_t handle);

/* A ring finishes its jobs in order, so a fence is a place in that order. Place 0 has signalled. */
struct sim_fence {
   unsigned ring;
   uint64_t seq;
};

struct sim_bo {
   unsigned refcount;
   struct sim_storage storage;
   bool read_only;
   struct drm_amdgpu_gem_create_in create_info;
   struct list_head mappings;
   uint64_t last_use[SIM_NUM_RINGS];
};

/* A context's queue of jobs for one kind of ring. It numbers them from 1. */
struct sim_entity {
   unsigned ring;
   uint64_t last_submitted;
   uint64_t last_scheduled; /* the last that has been put on the ring, or skipped */

   /* Indexed by a job's number, modulo their count. */
   struct sim_kept_fence {
      struct sim_fence fence;
      int error;
   } fences[SIM_NUM_KEPT_FENCES];
};

struct sim_context {
   unsigned refcount;
   struct sim_entity graphics, compute;
   bool guilty;

   /* The device's counts, as they were when the context was made. */
   unsigned num_resets, num_vram_losses;
};

enum sim_job_state {
   SIM_JOB_QUEUED,
   SIM_JOB_SCHEDULED, /* on the ring, where the CP has not reached it */
   SIM_JOB_STARTED,
};

struct sim_job {
   struct list_head link;
   struct sim_device *device;
   struct sim_context *context;
   struct sim_entity *entity;
   uint64_t number; /* in the entity */
   struct sim_fence fence;
   struct util_dynarray dependencies; /* struct sim_fence */
   enum sim_job_state state;
   uint64_t num_unmappings; /* the device's, at submission */

   /* Its ranges are what the buffer list had mapped at submission, and each holds its buffer. The
    * kernel driver too keeps a job's pages in place until the job is done (amdgpu_vm_clear_freed).
    */
   struct sim_submission submission;

   struct sim_bo *user_fence_bo;
   uint32_t user_fence_offset;
};

struct sim_ring {
   struct sim_device *device;
   struct sim_engine *engine; /* NULL until the first job */
   thrd_t thread;
   pid_t process;
   cnd_t wake;
   /* Whether the thread has let go of the lock to run the engine. */
   bool in_engine;

   struct list_head jobs; /* oldest first */
   /* Places in the ring's order. The last is the latest that anybody has asked after. */
   uint64_t submitted, finished, wanted;

   /* Of the job that started last. */
   const struct sim_entity *last_entity;
   uint64_t last_num_unmappings;
};

struct sim_device {
   struct sim_chip chip;
   unsigned index; /* among the devices of the process */

   /* Guards all that follows. */
   mtx_t lock;
   /* Broadcast whenever a fence is submitted or signals, and in the steps of a reset. */
   cnd_t fences_changed;

   struct sim_handles buffers, contexts, syncobjs;
   struct list_head mappings;
   uint64_t num_unmappings;

   struct sim_ring rings[SIM_NUM_RINGS];
   int64_t last_active_ns; /* in real time: when a job last ended, or the clock was last read */
   unsigned next_compute_ring;

   unsigned num_resets, num_vram_losses;
   bool resetting;
   bool exiting;
};

static inline struct sim_bo *
sim_range_bo(const struct sim_range *range)
{
   return container_of(range->storage, struct sim_bo, storage);
}

static inline int *
sim_job_error(const struct sim_job *job)
{
   return &job->entity->fences[job->number % SIM_NUM_KEPT_FENCES].error;
}

typedef int sim_ioctl(struct sim_device *device, void *arg);

/* sim_device.c */
void sim_device_init(struct sim_device *device, const char *name);
sim_ioctl sim_ioctl_info;

/* sim_bo.c */
void sim_bo_unref(struct sim_bo *bo);
void *sim_bo_mmap(struct sim_device *device, uint32_t handle, size_t length, int prot, int flags);
void sim_bo_add_to_job(struct sim_bo *bo, struct sim_job *job);
void sim_bo_add_resident_to_job(struct sim_job *job);
void sim_bo_lose_vram(struct sim_device *device);
sim_ioctl sim_ioctl_gem_create, sim_ioctl_gem_userptr, sim_ioctl_gem_close, sim_ioctl_gem_mmap,
   sim_ioctl_gem_op, sim_ioctl_gem_va, sim_ioctl_gem_wait_idle;

/* This takes the lock itself. */
bool sim_va_is_mapped(const struct sim_address_space *space, uint64_t va);

/* sim_sync.c */
bool sim_fence_wait(struct sim_device *device, struct sim_fence fence, uint64_t deadline_ns);
int sim_syncobj_get_fence(struct sim_device *device, uint32_t handle, struct sim_fence *fence);
void sim_syncobj_set_fence(struct sim_device *device, uint32_t handle, struct sim_fence fence);
sim_ioctl sim_ioctl_syncobj_create, sim_ioctl_syncobj_destroy, sim_ioctl_syncobj_reset,
   sim_ioctl_syncobj_signal, sim_ioctl_syncobj_wait;

/* sim_context.c */
void sim_context_unref(struct sim_context *context);
int sim_context_get_entity(struct sim_device *device, struct sim_context *context, uint32_t ip_type,
                           struct sim_entity **entity);
int sim_entity_error(const struct sim_entity *entity);
sim_ioctl sim_ioctl_ctx, sim_ioctl_wait_cs;

/* sim_submit.c */
void sim_job_destroy(struct sim_job *job);
sim_ioctl sim_ioctl_cs;

/* sim_ring.c */
int sim_ring_push(struct sim_job *job);
void sim_ring_retire(struct sim_job *job);
bool sim_fence_signalled(struct sim_device *device, struct sim_fence fence);

/* This takes the lock itself. */
void sim_rings_stop(struct sim_device *device);

/* sim_reset.c */
void sim_recover(struct sim_ring *ring);

#endif
