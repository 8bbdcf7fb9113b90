/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An amdgpu drm-shim that executes what it is given. This file routes the ioctls. */

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "drm-shim/drm_shim.h"
#include "util/u_debug.h"

#include "isa/sim_watch.h"
#include "sim_kernel.h"

bool drm_shim_driver_prefers_first_render_node = true;

static struct sim_device devices[DRM_SHIM_MAX_RENDER_NODES];
static unsigned num_devices;

/* drm-shim's own handlers. Those for buffers and sync objects never wait, so we replace them. */
extern ioctl_fn_t core_ioctls[];

static int
get_cap(UNUSED struct sim_device *device, void *arg)
{
   struct drm_get_cap *cap = arg;
   cap->value = cap->capability == DRM_CAP_SYNCOBJ;
   return 0;
}

#define DRIVER(name) (DRM_COMMAND_BASE + DRM_AMDGPU_##name)
#define CORE(name)   _IOC_NR(DRM_IOCTL_##name)

static sim_ioctl *const handlers[] = {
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
handle_ioctl(int fd, unsigned long request, void *arg)
{
   struct sim_device *device = &devices[drm_shim_fd_lookup(fd)->node];
   const unsigned nr = _IOC_NR(request);
   int result = -EINVAL;

   if (nr < ARRAY_SIZE(handlers) && handlers[nr]) {
      mtx_lock(&device->lock);
      result = handlers[nr](device, arg);
      mtx_unlock(&device->lock);
   } else {
      sim_log("ioctl 0x%x is not simulated", nr);
   }

   if (!result)
      return 0;
   errno = -result;
   return -1;
}

static void *
handle_mmap(size_t length, int prot, int flags, off64_t offset)
{
   struct sim_device *device = &devices[offset % SIM_MMAP_HANDLE_B / SIM_PAGE_B % num_devices];

   mtx_lock(&device->lock);
   void *map = sim_bo_mmap(device, offset / SIM_MMAP_HANDLE_B, length, prot, flags);
   mtx_unlock(&device->lock);
   return map;
}

static void PRINTFLIKE(3, 4)
   override_sysfs(const struct sim_device *device, const char *name, const char *format, ...)
{
   char text[64];
   va_list args;
   va_start(args, format);
   vsnprintf(text, sizeof(text), format, args);
   va_end(args);

   drm_shim_override_file(text, "/sys/dev/char/%d:%d/device/%s", DRM_MAJOR,
                          render_node_minor + device->index, name);
}

/* What libdrm reads to enumerate a PCI device. */
static void
describe_to_libdrm(const struct sim_device *device)
{
   const struct drm_amdgpu_info_device *dev = &device->chip.info->dev;

   override_sysfs(device, "uevent", "DRIVER=amdgpu\nPCI_SLOT_NAME=0000:%02x:00.0\n",
                  device->chip.pci_bus);
   override_sysfs(device, "vendor", "0x1002\n");
   override_sysfs(device, "device", "0x%04x\n", dev->device_id);
   override_sysfs(device, "revision", "0x%04x\n", dev->pci_rev);
   override_sysfs(device, "subsystem_vendor", "0x1002\n");
   override_sysfs(device, "subsystem_device", "0x0000\n");
}

/* The names have commas between them. */
static void
add_devices(const char *names)
{
   do {
      if (num_devices == ARRAY_SIZE(devices)) {
         sim_log("cannot simulate more than %u GPUs", num_devices);
         exit(EXIT_FAILURE);
      }

      const int length = strcspn(names, ",");
      char name[32];
      snprintf(name, sizeof(name), "%.*s", length, names);
      names += length;

      struct sim_device *device = &devices[num_devices];
      device->index = num_devices++;
      sim_device_init(device, name);
      device->chip.pci_bus = 4 + device->index;
      describe_to_libdrm(device);
   } while (*names++);

   shim_device.num_render_nodes = num_devices;
}

/* This may run within the start-up of a sanitizer, whose heap is not ready. */
void
drm_shim_driver_init(void)
{
   static ioctl_fn_t driver_ioctls[DRM_COMMAND_END - DRM_COMMAND_BASE];

   sim_options_init();
   sim_watch_init();
   add_devices(debug_get_option("AMDGPU_GPU_ID", "vega10"));
   drm_shim_init_iomem_region(0, INT64_MAX, handle_mmap);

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
}

/* This runs after the application's exit handlers, which may still use the GPU, and before the
 * destructors of LLVM, which the rings use.
 */
__attribute__((destructor)) static void
stop_devices(void)
{
   for (unsigned i = 0; i < num_devices; i++)
      sim_rings_stop(&devices[i]);
   sim_abort_if_deferred();
}
