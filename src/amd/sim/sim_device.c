/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "sim_device.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>

#include "drm-shim/amdgpu_devices.h"
#include "util/u_atomic.h"
#include "util/u_debug.h"

struct sim_device sim;

static const struct {
   const char *option;
   const char *fault;
} injections[SIM_NUM_INJECTIONS] = {
   [SIM_FAIL_ALLOCATION] = {"AMDGPU_SIM_FAIL_ALLOCATION", "a failure of allocation"},
   [SIM_FAIL_SUBMISSION] = {"AMDGPU_SIM_FAIL_SUBMISSION", "a failure of submission"},
   [SIM_HANG_DISPATCH] = {"AMDGPU_SIM_HANG_DISPATCH", "a hang of dispatch"},
};

static const struct debug_named_value sync_op_names[] = {
   {"wait", SIM_WAIT_IDLE, "CS_PARTIAL_FLUSH"},
   {"scalar", SIM_INVALIDATE_SCALAR, "Invalidation of the scalar caches"},
   {"vector", SIM_INVALIDATE_VECTOR, "Invalidation of the vector caches"},
   {"gl1", SIM_INVALIDATE_GL1, "Invalidation of the GL1 caches"},
   {"writeback", SIM_WRITE_BACK_L2, "Write-back of L2"},
   {"refetch", SIM_REFETCH, "REWIND or PFP_SYNC_ME"},
   DEBUG_NAMED_VALUE_END,
};

void
sim_log(const char *format, ...)
{
   va_list args;
   va_start(args, format);
   flockfile(stderr);
   fputs("amdgpu-sim: ", stderr);
   vfprintf(stderr, format, args);
   fputc('\n', stderr);
   funlockfile(stderr);
   va_end(args);
}

static enum amd_gfx_level
gfx_level_of(const struct amdgpu_device *chip)
{
   switch (chip->hw_ip_gfx.hw_ip_version_major) {
   case 8:
      return GFX8;
   case 9:
      return GFX9;
   case 10:
      return chip->radeon_family >= CHIP_NAVI21 ? GFX10_3 : GFX10;
   case 11:
      return chip->radeon_family < CHIP_GFX1150 ? GFX11 : CLASS_UNKNOWN;
   default:
      return CLASS_UNKNOWN;
   }
}

void
sim_device_init(void)
{
   const char *name = debug_get_option("AMDGPU_GPU_ID", "vega10");
   for (size_t i = 0; i < num_amdgpu_devices; i++) {
      if (!strcasecmp(amdgpu_devices[i].name, name))
         sim.chip = &amdgpu_devices[i];
   }
   if (!sim.chip || gfx_level_of(sim.chip) == CLASS_UNKNOWN) {
      sim_log("cannot simulate a GPU named \"%s\"", name);
      exit(EXIT_FAILURE);
   }

   sim.gfx_level = gfx_level_of(sim.chip);
   sim.llvm_processor = ac_get_llvm_processor_name(sim.chip->radeon_family);
   sim.dev = &sim.chip->dev;
   sim.options = (struct sim_options){
      .seed = debug_get_num_option("AMDGPU_SIM_SEED", 0),
      .timeout_ns = debug_get_num_option("AMDGPU_SIM_TIMEOUT_MS", 10000) * 1000000,
      .stats_path = debug_get_option("AMDGPU_SIM_STATS", NULL),
      .report_races = debug_get_bool_option("AMDGPU_SIM_REPORT_RACES", false),
      .fault_length = debug_get_num_option("AMDGPU_SIM_FAULT_LENGTH", 1),
      .dropped_ops = debug_get_flags_option("AMDGPU_SIM_DROP", sync_op_names, 0),
      .dropped_nth = debug_get_num_option("AMDGPU_SIM_DROP_NTH", 1),
   };
   for (unsigned i = 0; i < SIM_NUM_INJECTIONS; i++)
      sim.options.first_fault[i] = debug_get_num_option(injections[i].option, 0);

   /* Like a real GPU, this one has been up for a while. */
   sim.clock_ns = 1000000000;
   mtx_init(&sim.lock, mtx_plain);
   cnd_init(&sim.fences_changed);
}

uint64_t
sim_clock_advance(uint64_t ns)
{
   const uint64_t now_ns = p_atomic_add_return(&sim.clock_ns, ns);
   const uint64_t khz = sim.dev->gpu_counter_freq;
   return now_ns / 1000000 * khz + now_ns % 1000000 * khz / 1000000;
}

bool
sim_inject_fault(enum sim_injection kind)
{
   const uint64_t first = sim.options.first_fault[kind];
   const uint64_t ordinal = p_atomic_inc_return(&sim.num_operations[kind]);

   if (!first || ordinal < first || ordinal - first >= sim.options.fault_length)
      return false;
   sim_log("injected %s %" PRIu64, injections[kind].fault, ordinal);
   return true;
}

#define STATS_FORMAT                                                                               \
   "{\"submissions\": %" PRIu64 ", \"dispatches\": %" PRIu64 ", \"wave_instructions\": %" PRIu64   \
   ", \"global_atomics\": %" PRIu64 ", \"allocated_bytes\": %" PRIu64 "}\n"

/* The totals live in the file. It is thus right however the process ends, and the processes that
 * share it add up.
 */
void
sim_stats_add(const struct sim_stats *stats)
{
   if (!sim.options.stats_path)
      return;

   FILE *file = fopen(sim.options.stats_path, "r+e");
   if (!file) {
      sim_log("cannot update %s: %s", sim.options.stats_path, strerror(errno));
      return;
   }
   flock(fileno(file), LOCK_EX);

   struct sim_stats old;
   if (fscanf(file, STATS_FORMAT, &old.submissions, &old.dispatches, &old.wave_instructions,
              &old.global_atomics, &old.allocated_bytes) != 5)
      old = (struct sim_stats){0};

   fseek(file, 0, SEEK_SET);
   fprintf(file, STATS_FORMAT, old.submissions + stats->submissions,
           old.dispatches + stats->dispatches, old.wave_instructions + stats->wave_instructions,
           old.global_atomics + stats->global_atomics,
           old.allocated_bytes + stats->allocated_bytes);
   fclose(file);
}

static int
reply(const struct drm_amdgpu_info *info, const void *data, size_t size)
{
   memcpy((void *)(uintptr_t)info->return_pointer, data, MIN2(size, info->return_size));
   return 0;
}

static int
reply_hw_ip(const struct drm_amdgpu_info *info)
{
   struct drm_amdgpu_info_hw_ip ip = {0};
   if (info->query_hw_ip.type == AMDGPU_HW_IP_GFX)
      ip = sim.chip->hw_ip_gfx;
   else if (info->query_hw_ip.type == AMDGPU_HW_IP_COMPUTE)
      ip = sim.chip->hw_ip_compute;

   if (info->query == AMDGPU_INFO_HW_IP_COUNT)
      return reply(info, &(uint32_t){ip.available_rings != 0}, sizeof(uint32_t));
   return reply(info, &ip, sizeof(ip));
}

static int
reply_firmware(const struct drm_amdgpu_info *info)
{
   struct drm_amdgpu_info_firmware firmware = {0};
   if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_ME)
      firmware = sim.chip->fw_gfx_me;
   else if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_PFP)
      firmware = sim.chip->fw_gfx_pfp;
   else if (info->query_fw.fw_type == AMDGPU_INFO_FW_GFX_MEC)
      firmware = sim.chip->fw_gfx_mec;
   return reply(info, &firmware, sizeof(firmware));
}

/* The recorded registers are triples of offset, instance and value. */
static int
reply_registers(const struct drm_amdgpu_info *info)
{
   uint32_t values[128] = {0};
   if (info->read_mmr_reg.count > ARRAY_SIZE(values))
      return -EINVAL;

   for (unsigned i = 0; i < sim.chip->mmr_reg_count; i++) {
      const uint32_t *reg = &sim.chip->mmr_regs[i * 3];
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

int
sim_ioctl_info(void *arg)
{
   const struct drm_amdgpu_info *info = arg;

   switch (info->query) {
   case AMDGPU_INFO_ACCEL_WORKING:
      return reply(info, &(uint32_t){1}, sizeof(uint32_t));
   case AMDGPU_INFO_HW_IP_INFO:
   case AMDGPU_INFO_HW_IP_COUNT:
      return reply_hw_ip(info);
   case AMDGPU_INFO_FW_VERSION:
      return reply_firmware(info);
   case AMDGPU_INFO_READ_MMR_REG:
      return reply_registers(info);
   case AMDGPU_INFO_DEV_INFO:
      return reply(info, sim.dev, sizeof(*sim.dev));
   case AMDGPU_INFO_TIMESTAMP:
      /* The query takes time too, or the clock of an idle GPU would stand still. */
      return reply(info, &(uint64_t){sim_clock_advance(SIM_PACKET_NS)}, sizeof(uint64_t));
   case AMDGPU_INFO_MEMORY: {
      const struct drm_amdgpu_memory_info memory = {
         .vram = empty_heap(&sim.chip->mem.vram),
         .cpu_accessible_vram = empty_heap(&sim.chip->mem.cpu_accessible_vram),
         .gtt = empty_heap(&sim.chip->mem.gtt),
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
