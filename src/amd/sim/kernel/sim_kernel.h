/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The objects of the amdgpu kernel driver: buffers, mappings, fences, contexts and jobs.
 *
 * A process has one set of handles and one address space. Everything here is called with
 * sim.lock held, unless it says otherwise. An ioctl returns 0 or a negative errno.
 */

#ifndef SIM_KERNEL_H
#define SIM_KERNEL_H

#include <sys/types.h>

#include "c11/threads.h"
#include "util/list.h"
#include "util/u_dynarray.h"
#include "util/u_idalloc.h"

#include "cp/sim_engine.h"

/* Ring 0 is the graphics ring, and the others are compute rings. */
#define SIM_NUM_RINGS 5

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

struct sim_context {
   unsigned refcount;
   unsigned compute_ring; /* 0 until the first submission to one */
   uint64_t num_jobs;
   bool guilty;
};

struct sim_job {
   struct list_head link;
   struct sim_context *context;
   struct sim_fence fence;
   struct util_dynarray dependencies; /* struct sim_fence */

   /* Its ranges are what the buffer list had mapped at submission, and each holds its buffer. The
    * kernel driver too keeps a job's pages in place until the job is done (amdgpu_vm_clear_freed).
    */
   struct sim_submission submission;

   struct sim_bo *user_fence_bo;
   uint32_t user_fence_offset;
};

struct sim_device {
   struct sim_chip chip;

   /* Guards all that the kernel driver would own: handles, mappings, contexts and rings. */
   mtx_t lock;
   /* Broadcast whenever a fence is submitted or signals. */
   cnd_t fences_changed;
   bool exiting;
};

extern struct sim_device sim;

static inline struct sim_bo *
sim_range_bo(const struct sim_range *range)
{
   return container_of(range->storage, struct sim_bo, storage);
}

/* sim_device.c */
void sim_device_init(void);
int sim_ioctl_info(void *arg);

/* sim_bo.c */
void sim_bo_init(void);
struct sim_bo *sim_bo_lookup(uint32_t handle);
void sim_bo_unref(struct sim_bo *bo);
void sim_bo_add_to_job(struct sim_bo *bo, struct sim_job *job);
void sim_bo_add_resident_to_job(struct sim_job *job);
int sim_ioctl_gem_create(void *arg);
int sim_ioctl_gem_userptr(void *arg);
int sim_ioctl_gem_close(void *arg);
int sim_ioctl_gem_mmap(void *arg);
int sim_ioctl_gem_op(void *arg);
int sim_ioctl_gem_va(void *arg);
int sim_ioctl_gem_wait_idle(void *arg);

/* This takes the lock itself. */
bool sim_va_is_mapped(const struct sim_address_space *space, uint64_t va);

/* sim_sync.c */
bool sim_fence_wait(struct sim_fence fence, uint64_t deadline_ns);
int sim_syncobj_get_fence(uint32_t handle, struct sim_fence *fence);
bool sim_syncobj_exists(uint32_t handle);
void sim_syncobj_set_fence(uint32_t handle, struct sim_fence fence);
int sim_ioctl_syncobj_create(void *arg);
int sim_ioctl_syncobj_destroy(void *arg);
int sim_ioctl_syncobj_reset(void *arg);
int sim_ioctl_syncobj_signal(void *arg);
int sim_ioctl_syncobj_wait(void *arg);

/* sim_submit.c */
void sim_job_destroy(struct sim_job *job);
int sim_ioctl_ctx(void *arg);
int sim_ioctl_cs(void *arg);
int sim_ioctl_wait_cs(void *arg);

/* sim_ring.c */
int sim_ring_push(struct sim_job *job);
bool sim_fence_signalled(struct sim_fence fence);

#endif
