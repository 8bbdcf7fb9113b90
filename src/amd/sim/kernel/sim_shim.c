/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An amdgpu drm-shim that executes what it is given. This file routes the ioctls. */

#include <errno.h>

#include "drm-shim/drm_shim.h"

#include "sim_kernel.h"

bool drm_shim_driver_prefers_first_render_node = true;

/* drm-shim's own handlers. Those for buffers and sync objects never wait, so we replace them. */
extern ioctl_fn_t core_ioctls[];

static int
get_cap(void *arg)
{
   struct drm_get_cap *cap = arg;
   cap->value = cap->capability == DRM_CAP_SYNCOBJ;
   return 0;
}

#define DRIVER(name) (DRM_COMMAND_BASE + DRM_AMDGPU_##name)
#define CORE(name)   _IOC_NR(DRM_IOCTL_##name)

static int (*const handlers[])(void *arg) = {
   [CORE(GEM_CLOSE)] = sim_ioctl_gem_close,
   [CORE(GET_CAP)] = get_cap,
   [CORE(SYNCOBJ_CREATE)] = sim_ioctl_syncobj_create,
   [CORE(SYNCOBJ_DESTROY)] = sim_ioctl_syncobj_destroy,
   [CORE(SYNCOBJ_RESET)] = sim_ioctl_syncobj_reset,
   [CORE(SYNCOBJ_SIGNAL)] = sim_ioctl_syncobj_signal,
   [CORE(SYNCOBJ_WAIT)] = sim_ioctl_syncobj_wait,
   [DRIVER(CS)] = sim_ioctl_cs,
   [DRIVER(CTX)] = sim_ioctl_ctx,
   [DRIVER(GEM_CREATE)] = sim_ioctl_gem_create,
   [DRIVER(GEM_MMAP)] = sim_ioctl_gem_mmap,
   [DRIVER(GEM_OP)] = sim_ioctl_gem_op,
   [DRIVER(GEM_USERPTR)] = sim_ioctl_gem_userptr,
   [DRIVER(GEM_VA)] = sim_ioctl_gem_va,
   [DRIVER(GEM_WAIT_IDLE)] = sim_ioctl_gem_wait_idle,
   [DRIVER(INFO)] = sim_ioctl_info,
   [DRIVER(WAIT_CS)] = sim_ioctl_wait_cs,
};

static int
handle_ioctl(UNUSED int fd, unsigned long request, void *arg)
{
   const unsigned nr = _IOC_NR(request);
   int result = -EINVAL;

   if (nr < ARRAY_SIZE(handlers) && handlers[nr]) {
      mtx_lock(&sim.lock);
      result = handlers[nr](arg);
      mtx_unlock(&sim.lock);
   } else {
      sim_log("ioctl 0x%x is not simulated", nr);
   }

   if (!result)
      return 0;
   errno = -result;
   return -1;
}

static void
override_sysfs_number(const char *name, unsigned value)
{
   char text[16];
   snprintf(text, sizeof(text), "0x%04x\n", value);
   drm_shim_override_file(text, "/sys/dev/char/%d:%d/device/%s", DRM_MAJOR, render_node_minor,
                          name);
}

/* This may run within the start-up of a sanitizer, whose heap is not ready. */
void
drm_shim_driver_init(void)
{
   static ioctl_fn_t driver_ioctls[DRM_COMMAND_END - DRM_COMMAND_BASE];

   sim_device_init();
   sim_bo_init();

   for (unsigned i = 0; i < ARRAY_SIZE(driver_ioctls); i++)
      driver_ioctls[i] = handle_ioctl;
   for (unsigned nr = CORE(SYNCOBJ_CREATE); nr <= CORE(SYNCOBJ_TIMELINE_SIGNAL); nr++)
      core_ioctls[nr] = handle_ioctl;
   core_ioctls[CORE(GEM_CLOSE)] = handle_ioctl;
   core_ioctls[CORE(GET_CAP)] = handle_ioctl;

   shim_device.bus_type = DRM_BUS_PCI;
   shim_device.driver_name = "amdgpu";
   shim_device.driver_ioctls = driver_ioctls;
   shim_device.driver_ioctl_count = ARRAY_SIZE(driver_ioctls);

   /* The version that Mesa's no-op shim reports with these device tables. */
   shim_device.version_major = 3;
   shim_device.version_minor = 49;

   /* What libdrm reads to enumerate a PCI device. */
   drm_shim_override_file("DRIVER=amdgpu\nPCI_SLOT_NAME=0000:04:00.0\n",
                          "/sys/dev/char/%d:%d/device/uevent", DRM_MAJOR, render_node_minor);
   override_sysfs_number("vendor", 0x1002);
   override_sysfs_number("device", sim.chip.info->dev.device_id);
   override_sysfs_number("revision", sim.chip.info->dev.pci_rev);
   override_sysfs_number("subsystem_vendor", 0x1002);
   override_sysfs_number("subsystem_device", 0);
}
