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

#include "util/bitset.h"
#include "util/list.h"
#include "util/u_dynarray.h"
#include "util/u_idalloc.h"

#include "sim_device.h"

#define SIM_PAGE_B  4096
#define SIM_VA_MASK BITFIELD64_MASK(48)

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
   uint64_t size_B;
   uint8_t *data;
   /* Where the data is in the file that backs all buffers, or 0 for user memory. */
   uint64_t file_offset;
   bool read_only;
   struct drm_amdgpu_gem_create_in create_info;

   /* The chunks that have had their poison, or NULL if the buffer gets none. */
   BITSET_WORD *poisoned;
   struct list_head mappings;
   uint64_t last_use[SIM_NUM_RINGS];
};

/* A piece of a buffer in the GPU's address space. */
struct sim_range {
   uint64_t va;
   uint64_t size_B;
   struct sim_bo *bo;
   uint64_t bo_offset;
   uint32_t flags; /* AMDGPU_VM_PAGE_* */
};

struct sim_context {
   unsigned refcount;
   unsigned compute_ring; /* 0 until the first submission to one */
   uint64_t num_jobs;
   bool guilty;
};

struct sim_ib {
   uint64_t va;
   uint32_t size_dw;
};

struct sim_job {
   struct list_head link;
   struct sim_context *context;
   uint64_t seed;
   struct sim_fence fence;
   struct util_dynarray dependencies; /* struct sim_fence */
   struct util_dynarray ibs;          /* struct sim_ib */

   /* What the buffer list had mapped at submission, by address; each holds its buffer. The kernel
    * driver too keeps a job's pages in place until the job is done (amdgpu_vm_clear_freed).
    */
   struct util_dynarray ranges; /* struct sim_range */

   struct sim_bo *user_fence_bo;
   uint32_t user_fence_offset;
};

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

/* These two take the lock themselves. */
uint8_t *sim_bo_data(struct sim_bo *bo, uint64_t offset, uint64_t size_B);
bool sim_va_is_mapped(uint64_t va);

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
