/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the kernel driver says of a Radeon RX 9070 XT. The drm-shim of Mesa 25.0.7 has no record of
 * a GFX12 chip. The figures are those of the dump that later releases of Mesa keep as "gfx1201", in
 * src/amd/common/amdgpu_devices.c. Fields that are left out are 0 there, or are not read by us.
 */

#include "sim_chip.h"

#define RINGS(mask)                                                                                \
   {                                                                                               \
      .hw_ip_version_major = 12,                                                                   \
      .ip_discovery_version = 0xc0001,                                                             \
      .ib_start_alignment = 32,                                                                    \
      .ib_size_alignment = 32,                                                                     \
      .available_rings = (mask),                                                                   \
   }

#define GB_ADDR_CONFIG 0x263e
#define ALL_INSTANCES  0xffffffff

const struct amdgpu_device sim_navi48 = {
   .name = "navi48",
   .radeon_family = CHIP_GFX1201,

   .hw_ip_gfx = RINGS(0x1),
   .hw_ip_compute = RINGS(0xf),
   .fw_gfx_me = {.ver = 2590, .feature = 29},
   .fw_gfx_pfp = {.ver = 2630, .feature = 29},
   .fw_gfx_mec = {.ver = 2800, .feature = 29},

   .mmr_regs = {GB_ADDR_CONFIG, ALL_INSTANCES, 0x08200545},
   .mmr_reg_count = 1,

   /* Which chip it is. */
   .dev.family = AMDGPU_FAMILY_GC_12_0_0,
   .dev.device_id = 0x7550,
   .dev.pci_rev = 0xc0,
   .dev.chip_rev = 0x01,
   .dev.external_rev = 0x51,

   /* Its shader engines. */
   .dev.num_shader_engines = 4,
   .dev.num_shader_arrays_per_engine = 2,
   .dev.num_cu_per_sh = 8,
   .dev.cu_active_number = 64,
   .dev.cu_bitmap = {{0xff, 0xff}, {0xff, 0xff}, {0xff, 0xff}, {0xff, 0xff}},
   .dev.wave_front_size = 32,
   .dev.num_shader_visible_vgprs = 1536,

   /* Its units for draws, which Mesa asks about as it starts. */
   .dev.num_rb_pipes = 16,
   .dev.enabled_rb_pipes_mask = 0xffff,
   .dev.num_hw_gfx_contexts = 8,
   .dev.gc_double_offchip_lds_buf = 64,
   .dev.gs_vgt_table_depth = 32,
   .dev.gs_prim_buffer_depth = 1792,
   .dev.max_gs_waves_per_vgt = 32,

   /* Its clocks, in kHz. */
   .dev.gpu_counter_freq = 100000,
   .dev.min_engine_clock = 500000,
   .dev.max_engine_clock = 2460000,
   .dev.min_memory_clock = 96000,
   .dev.max_memory_clock = 1258000,

   /* Its caches. The sizes are in KiB, except for the last. */
   .dev.num_sqc_per_wgp = 1,
   .dev.num_tcc_blocks = 32,
   .dev.sqc_inst_cache_size = 32,
   .dev.sqc_data_cache_size = 16,
   .dev.tcp_cache_size = 32,
   .dev.gl1c_cache_size = 256,
   .dev.gl2c_cache_size = 8192,
   .dev.mall_size = 64 << 20,

   /* Its address space. */
   .dev.virtual_address_offset = 0x10000,
   .dev.virtual_address_max = 1ull << 47,
   .dev.high_va_offset = 0xffff800000000000,
   .dev.high_va_max = 0xffffffffffbfe000,
   .dev.virtual_address_alignment = 4096,
   .dev.gart_page_size = 4096,
   .dev.pte_fragment_size = 2 << 20,

   /* Its memory, and its link to the host. */
   .dev.vram_type = AMDGPU_VRAM_TYPE_GDDR6,
   .dev.vram_bit_width = 256,
   .dev.pcie_gen = 4,
   .dev.pcie_num_lanes = 8,
   .mem.vram.total_heap_size = 16304ull << 20,
   .mem.cpu_accessible_vram.total_heap_size = 256 << 20,
   .mem.gtt.total_heap_size = 16785289216,
};
