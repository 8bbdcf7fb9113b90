# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

amdgpu_sim_files = files(
  'sim_access.c',
  'sim_bo.c',
  'sim_buffer.c',
  'sim_cache.c',
  'sim_control.c',
  'sim_cores.c',
  'sim_cp.c',
  'sim_cross_lane.c',
  'sim_decode.c',
  'sim_device.c',
  'sim_dispatch.c',
  'sim_engine.c',
  'sim_flat.c',
  'sim_float.c',
  'sim_global.c',
  'sim_handles.c',
  'sim_lds.c',
  'sim_memory.c',
  'sim_packets.c',
  'sim_parse.c',
  'sim_report.c',
  'sim_ring.c',
  'sim_salu.c',
  'sim_scratch.c',
  'sim_shim.c',
  'sim_submit.c',
  'sim_sync.c',
  'sim_valu.c',
  'sim_valu_bind.c',
  'sim_valu_compare.c',
  'sim_valu_float.c',
  'sim_valu_integer.c',
  'sim_wave.c',
)

libamdgpu_sim_drm_shim = shared_library(
  'amdgpu_sim_drm_shim',
  [amdgpu_sim_files, sid_tables_h, meson.project_source_root() / 'src/amd/drm-shim/amdgpu_devices.c'],
  include_directories : [inc_include, inc_src, inc_amd, inc_amd_common],
  dependencies : [dep_drm_shim, dep_llvm, dep_m, dep_thread, idep_amdgfxregs_h, idep_mesautil],
  link_with : libamd_common,
  c_args : [
    # Fusing a multiplication and an addition would change the shaders' results.
    '-ffp-contract=off',
    '-Wextra',
    '-Werror',
    # Mesa's headers need these two.
    '-Wno-sign-compare',
    '-Wno-unused-parameter',
  ],
  override_options : ['optimization=3'],
  gnu_symbol_visibility : 'hidden',
  install : true,
)
