/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the GPU for devenq-check, and describes it and the software around it. */

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>
#include <xf86drm.h>

#include "check.h"

void
check(cl_int error, const char *what)
{
   if (error != CL_SUCCESS) {
      printf("FAILED: %s gave error %d\n", what, error);
      exit(1);
   }
}

cl_device_id
find_device(void)
{
   cl_platform_id platforms[16];
   cl_uint num_platforms = 0;

   clGetPlatformIDs(ARRAY_SIZE(platforms), platforms, &num_platforms);
   for (unsigned i = 0; i < num_platforms && i < ARRAY_SIZE(platforms); i++) {
      cl_device_id devices[16];
      cl_uint num_devices = 0;
      char name[64] = "";

      clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, NULL);
      if (!strcmp(name, "Clover"))
         clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, ARRAY_SIZE(devices), devices,
                        &num_devices);

      for (unsigned j = 0; j < num_devices && j < ARRAY_SIZE(devices); j++) {
         cl_bool has_pipes = CL_FALSE;
         clGetDeviceInfo(devices[j], CL_DEVICE_PIPE_SUPPORT, sizeof(has_pipes), &has_pipes, NULL);
         if (has_pipes)
            return devices[j];
      }
   }

   puts("FAILED: no Clover device has device enqueue. The GPU may be unsupported, or the\n"
        "driver not installed; in a checkout, run this under devenq-run.");
   exit(1);
}

static void
print_firmware(const char *node)
{
   static const struct {
      const char *name;
      unsigned type;
   } engines[] = {
      {"ME", AMDGPU_INFO_FW_GFX_ME},
      {"PFP", AMDGPU_INFO_FW_GFX_PFP},
      {"MEC", AMDGPU_INFO_FW_GFX_MEC},
   };
   const int fd = open(node, O_RDWR | O_CLOEXEC);
   amdgpu_device_handle device;
   uint32_t major, minor, version, feature;

   if (fd < 0)
      return;

   if (!amdgpu_device_initialize(fd, &major, &minor, &device)) {
      printf("Firmware  %s:", node);
      for (unsigned i = 0; i < ARRAY_SIZE(engines); i++) {
         if (!amdgpu_query_firmware_version(device, engines[i].type, 0, 0, &version, &feature))
            printf(" %s %u (features %u)", engines[i].name, version, feature);
      }
      putchar('\n');
      amdgpu_device_deinitialize(device);
   }
   close(fd);
}

void
describe_system(const struct step *unused)
{
   cl_device_id device = find_device();
   struct utsname system;
   char text[256];

   check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(text), text, NULL), "clGetDeviceInfo");
   printf("Chip      %s\n", text);
   check(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof(text), text, NULL), "clGetDeviceInfo");
   printf("Driver    %s, mesa-devenq " VERSION "\n", text);
   if (!uname(&system))
      printf("Kernel    %s %s\n", system.sysname, system.release);

   drmDevicePtr cards[16];
   const int num_cards = drmGetDevices2(0, cards, ARRAY_SIZE(cards));
   for (int i = 0; i < num_cards; i++) {
      if (cards[i]->available_nodes & 1 << DRM_NODE_RENDER && cards[i]->bustype == DRM_BUS_PCI &&
          cards[i]->deviceinfo.pci->vendor_id == 0x1002)
         print_firmware(cards[i]->nodes[DRM_NODE_RENDER]);
   }
   drmFreeDevices(cards, num_cards);

   if (getenv("AMDGPU_GPU_ID"))
      puts("This GPU is simulated, and the rates are in the simulator's time.");
   putchar('\n');
}
