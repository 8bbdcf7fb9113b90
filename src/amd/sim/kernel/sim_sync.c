/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Waiting for fences, and binary sync objects. */

#include <errno.h>

#include "util/os_time.h"
#include "util/timespec.h"

#include "sim_kernel.h"

struct syncobj {
   bool has_fence;
   struct sim_fence fence;
};

/* Sleeps until a fence changes. Returns false once the deadline, on CLOCK_MONOTONIC, has passed. */
static bool
wait_for_change(struct sim_device *device, uint64_t deadline_ns)
{
   if (deadline_ns >= INT64_MAX) {
      /* NOLINTNEXTLINE(bugprone-spuriously-wake-up-functions): the callers loop. */
      cnd_wait(&device->fences_changed, &device->lock);
      return true;
   }

   const uint64_t now_ns = os_time_get_nano();
   if (now_ns >= deadline_ns)
      return false;

   struct timespec until;
   timespec_get(&until, TIME_UTC);
   timespec_add_nsec(&until, &until, deadline_ns - now_ns);
   cnd_timedwait(&device->fences_changed, &device->lock, &until);
   return true;
}

bool
sim_fence_wait(struct sim_device *device, struct sim_fence fence, uint64_t deadline_ns)
{
   while (!sim_fence_signalled(device, fence)) {
      if (!wait_for_change(device, deadline_ns))
         return false;
   }
   return true;
}

int
sim_syncobj_get_fence(struct sim_device *device, uint32_t handle, struct sim_fence *fence)
{
   const struct syncobj *syncobj = sim_handle_lookup(&device->syncobjs, handle);
   if (!syncobj)
      return -ENOENT;
   *fence = syncobj->fence;
   return syncobj->has_fence ? 0 : -EINVAL;
}

void
sim_syncobj_set_fence(struct sim_device *device, uint32_t handle, struct sim_fence fence)
{
   struct syncobj *syncobj = sim_handle_lookup(&device->syncobjs, handle);

   /* Another thread may have destroyed it while the submission waited. */
   if (syncobj)
      *syncobj = (struct syncobj){true, fence};
}

int
sim_ioctl_syncobj_create(struct sim_device *device, void *arg)
{
   struct drm_syncobj_create *create = arg;
   struct syncobj *syncobj = calloc(1, sizeof(*syncobj));
   if (!syncobj)
      return -ENOMEM;

   syncobj->has_fence = create->flags & DRM_SYNCOBJ_CREATE_SIGNALED;
   create->handle = sim_handle_create(&device->syncobjs, syncobj);
   return 0;
}

int
sim_ioctl_syncobj_destroy(struct sim_device *device, void *arg)
{
   const struct drm_syncobj_destroy *destroy = arg;
   struct syncobj *syncobj = sim_handle_remove(&device->syncobjs, destroy->handle);
   if (!syncobj)
      return -EINVAL;
   free(syncobj);
   return 0;
}

static int
set_all(struct sim_device *device, const struct drm_syncobj_array *array, bool signalled)
{
   const uint32_t *list = (const uint32_t *)(uintptr_t)array->handles;

   for (unsigned i = 0; i < array->count_handles; i++) {
      struct syncobj *syncobj = sim_handle_lookup(&device->syncobjs, list[i]);
      if (!syncobj)
         return -ENOENT;
      *syncobj = (struct syncobj){.has_fence = signalled};
   }
   cnd_broadcast(&device->fences_changed);
   return 0;
}

int
sim_ioctl_syncobj_reset(struct sim_device *device, void *arg)
{
   return set_all(device, arg, false);
}

int
sim_ioctl_syncobj_signal(struct sim_device *device, void *arg)
{
   return set_all(device, arg, true);
}

int
sim_ioctl_syncobj_wait(struct sim_device *device, void *arg)
{
   struct drm_syncobj_wait *wait = arg;
   const uint32_t *list = (const uint32_t *)(uintptr_t)wait->handles;
   const unsigned needed = wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_ALL ? wait->count_handles : 1;

   if (!wait->count_handles)
      return -EINVAL;

   do {
      unsigned signalled = 0;
      for (unsigned i = 0; i < wait->count_handles; i++) {
         struct sim_fence fence;
         const int error = sim_syncobj_get_fence(device, list[i], &fence);
         if (error == -EINVAL && wait->flags & DRM_SYNCOBJ_WAIT_FLAGS_WAIT_FOR_SUBMIT)
            continue;
         if (error)
            return error;
         if (sim_fence_signalled(device, fence) && !signalled++)
            wait->first_signaled = i;
      }
      if (signalled >= needed)
         return 0;
   } while (wait_for_change(device, MAX2(wait->timeout_nsec, 0)));

   return -ETIME;
}
