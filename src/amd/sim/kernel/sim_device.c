/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The device as a whole, and what AMDGPU_INFO says of it. */

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "util/os_time.h"

#include "sim_kernel.h"

void
sim_device_init(struct sim_device *device, const char *name)
{
   if (!sim_chip_init(&device->chip, name)) {
      sim_log("cannot simulate a GPU named \"%s\"", name);
      exit(EXIT_FAILURE);
   }
   mtx_init(&device->lock, mtx_plain);
   cnd_init(&device->fences_changed);
   list_inithead(&device->mappings);

   for (struct sim_ring *ring = device->rings; ring < device->rings + SIM_NUM_RINGS; ring++) {
      ring->device = device;
      cnd_init(&ring->wake);
      list_inithead(&ring->jobs);
   }
}

static int
reply(const struct drm_amdgpu_info *info, const void *data, size_t size)
{
   memcpy((void *)(uintptr_t)info->return_pointer, data, MIN2(size, info->return_size));
   return 0;
}

static int
reply_hw_ip(const struct sim_device *device, const struct drm_amdgpu_info *info)
{
   struct drm_amdgpu_info_hw_ip ip = {0};
   if (info->query_hw_ip.type == AMDGPU_HW_IP_GFX)
      ip = device->chip.info->hw_ip_gfx;
   else if (info->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE)
      ip = device->chip.info->hw_ip_compute;

   if (info->query == AMDGPU_INFO_HW_IP_COUNT)
      return reply(info, &(uint32_t){ip.available_rings != 0}, sizeof(uint32_t));
   return reply(info, &ip, sizeof(ip));
}

static int
reply_firmware(const struct sim_device *device, const struct drm_amdgpu_info *info)
{
   struct drm_amdgpu_info_firmware firmware = {0};
   if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_ME)
      firmware = device->chip.info->fw_gfx_me;
   else if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_PFP)
      firmware = device->chip.info->fw_gfx_pfp;
   else if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_MEC)
      firmware = device->chip.info->fw_gfx_mec;

   /* A driver may remember what it has learnt of a GPU, so a faulty one must not look sound. */
   if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_MEC)
      firmware.ver += sim_faulty_revision() << 16;
   return reply(info, &firmware, sizeof(firmware));
}

/* The recorded registers are triples of offset, instance and value. */
static int
reply_registers(const struct sim_device *device, const struct drm_amdgpu_info *info)
{
   uint32_t values[128] = {0};
   if (info->read_mmr_reg.count > ARRAY_SIZE(values))
      return -EINVAL;

   for (unsigned i = 0; i < device->chip.info->mmr_reg_count; i++) {
      const uint32_t *reg = &device->chip.info->mmr_regs[i * 3];
      const uint32_t index = reg[0] - info->read_mmr_reg.dword_offset;
      if (index < info->read_mmr_reg.count && reg[1] == info->read_mmr_reg.instance)
         values[index] = reg[2];
   }
   return reply(info, values, info->read_mmr_reg.count * sizeof(values[0]));
}

static struct drm_amdgpu_heap_info
empty_heap(const struct drm_amdgpu_heap_info *recorded)
{
   return (struct drm_amdgpu_heap_info){
      .total_heap_size = recorded->total_heap_size,
      .usable_heap_size = recorded->total_heap_size,
      .max_allocation = recorded->total_heap_size / 4 * 3,
   };
}

/* The counter of an idle GPU goes on in real time. It is brought up to date only here, so that a
 * program which never asks still repeats exactly.
 */
static uint64_t
read_clock(struct sim_device *device)
{
   const int64_t now_ns = os_time_get_nano();
   bool is_idle = device->last_active_ns;

   for (unsigned i = 0; i < SIM_NUM_RINGS; i++)
      is_idle &= list_is_empty(&device->rings[i].jobs);

   const int64_t passed_ns = is_idle ? now_ns - device->last_active_ns : 0;
   device->last_active_ns = now_ns;
   return sim_clock_advance(&device->chip, MAX2(passed_ns, SIM_PACKET_NS));
}

int
sim_ioctl_info(struct sim_device *device, void *arg)
{
   const struct drm_amdgpu_info *info = arg;

   switch (info->query) {
   case AMDGPU_INFO_ACCEL_WORKING:
      return reply(info, &(uint32_t){1}, sizeof(uint32_t));
   case AMDGPU_INFO_HW_IP_INFO:
   case AMDGPU_INFO_HW_IP_COUNT:
      return reply_hw_ip(device, info);
   case AMDGPU_INFO_FW_VERSION:
      return reply_firmware(device, info);
   case AMDGPU_INFO_READ_MMR_REG:
      return reply_registers(device, info);
   case AMDGPU_INFO_DEV_INFO: {
      struct drm_amdgpu_info_device dev = device->chip.info->dev;

      if (sim_options.preempts && device->chip.gfx_level >= GFX9)
         dev.ids_flags |= AMDGPU_IDS_FLAGS_PREEMPTION;
      return reply(info, &dev, sizeof(dev));
   }
   case AMDGPU_INFO_TIMESTAMP:
      return reply(info, &(uint64_t){read_clock(device)}, sizeof(uint64_t));
   case AMDGPU_INFO_MEMORY: {
      const struct drm_amdgpu_memory_info memory = {
         .vram = empty_heap(&device->chip.info->mem.vram),
         .cpu_accessible_vram = empty_heap(&device->chip.info->mem.cpu_accessible_vram),
         .gtt = empty_heap(&device->chip.info->mem.gtt),
      };
      return reply(info, &memory, sizeof(memory));
   }
   case AMDGPU_INFO_VIDEO_CAPS:
      return reply(info, &(struct drm_amdgpu_info_video_caps){0},
                   sizeof(struct drm_amdgpu_info_video_caps));
   default:
      return -EINVAL;
   }
}
