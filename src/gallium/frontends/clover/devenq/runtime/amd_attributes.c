/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* cl_amd_device_attribute_query. Where Linux does not report a figure, it is the one that ROCm
 * gives for every chip from GFX8 on (the table in rocclr's device.cpp, and rocdevice.cpp).
 */

#include <time.h>

#include "pipe/p_state.h"

#include "answer.h"
#include "device.h"

/* This is the layout of cl_device_topology_amd, which only AMD's own headers have. */
struct topology {
   cl_uint type;
   cl_uchar unused[17];
   cl_uchar bus, device, function;
};

#define TOPOLOGY_PCIE 1

/* The extension's text lacks these, but ROCm answers them and clinfo asks. */
#define MAX_REAL_TIME_QUEUES 0x404d
#define MAX_REAL_TIME_UNITS  0x404e

static struct devenq_answer
describe_topology(const struct pipe_caps *caps)
{
   const struct topology topology = {
      .type = TOPOLOGY_PCIE,
      .bus = caps->pci_bus,
      .device = caps->pci_device,
      .function = caps->pci_function,
   };
   struct devenq_answer answer = {sizeof(topology)};

   static_assert(sizeof(topology) == sizeof(answer.sizes), "it fills the answer");
   memcpy(answer.sizes, &topology, sizeof(topology));
   return answer;
}

static size_t
free_memory_KiB(const struct devenq_device *dev)
{
   struct pipe_memory_info info;

   dev->screen->query_memory_info(dev->screen, &info);
   return MIN2(dev->memory.is_dedicated ? info.avail_device_memory : info.avail_staging_memory,
               dev->memory.size_B / 1024);
}

static cl_ulong
timer_offset_ns(const struct devenq_device *dev)
{
   struct timespec now;

   timespec_get(&now, TIME_UTC);
   return now.tv_sec * 1000000000ull + now.tv_nsec - dev->screen->get_timestamp(dev->screen);
}

struct devenq_answer
devenq_amd_attribute(const struct devenq_device *dev, cl_device_info param)
{
   const struct pipe_chip_info *chip = &dev->chip;

   switch (param) {
   case CL_DEVICE_BOARD_NAME_AMD:
      return devenq_as_text("%s", chip->board);
   case CL_DEVICE_TOPOLOGY_AMD:
      return describe_topology(&dev->screen->caps);
   case CL_DEVICE_PCIE_ID_AMD:
      return devenq_as_uint(chip->pci_id);
   case CL_DEVICE_GFXIP_MAJOR_AMD:
      return devenq_as_uint(chip->major);
   case CL_DEVICE_GFXIP_MINOR_AMD:
      return devenq_as_uint(chip->minor);
   case CL_DEVICE_AVAILABLE_ASYNC_QUEUES_AMD:
      return devenq_as_uint(chip->num_compute_rings);
   case CL_DEVICE_PROFILING_TIMER_OFFSET_AMD:
      return devenq_as_ulong(timer_offset_ns(dev));
   case CL_DEVICE_THREAD_TRACE_SUPPORTED_AMD:
   case MAX_REAL_TIME_QUEUES:
   case MAX_REAL_TIME_UNITS:
      return devenq_as_uint(0);

   case CL_DEVICE_SIMD_PER_COMPUTE_UNIT_AMD:
      return devenq_as_uint(chip->simds_per_unit);
   case CL_DEVICE_SIMD_WIDTH_AMD:
      return devenq_as_uint(chip->simd_lanes);
   case CL_DEVICE_SIMD_INSTRUCTION_WIDTH_AMD:
      return devenq_as_uint(1);
   case CL_DEVICE_WAVEFRONT_WIDTH_AMD:
      return devenq_as_uint(dev->driver->get_wave_size(dev->screen));
   case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_AMD:
      return devenq_as_size(256);
   case CL_DEVICE_MAX_WORK_GROUP_SIZE_AMD:
      return devenq_as_size(DEVENQ_MAX_GROUP_SIZE);

   case CL_DEVICE_GLOBAL_FREE_MEMORY_AMD:
      return devenq_as_size(free_memory_KiB(dev));
   case CL_DEVICE_GLOBAL_MEM_CHANNELS_AMD:
      return devenq_as_uint(chip->memory_bus_bits / 32);
   case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANKS_AMD:
      return devenq_as_uint(4);
   case CL_DEVICE_GLOBAL_MEM_CHANNEL_BANK_WIDTH_AMD:
      return devenq_as_uint(256);
   case CL_DEVICE_LOCAL_MEM_SIZE_PER_COMPUTE_UNIT_AMD:
      return devenq_as_uint(64 * 1024);
   case CL_DEVICE_LOCAL_MEM_BANKS_AMD:
      return devenq_as_uint(32);
   case CL_DEVICE_PREFERRED_CONSTANT_BUFFER_SIZE_AMD:
      return devenq_as_size(16 * 1024ul);

   default:
      return (struct devenq_answer){0};
   }
}
