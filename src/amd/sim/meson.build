# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# A folder includes only those below it in this list.
amdgpu_sim_files = files(
  'kernel/sim_bo.c',
  'kernel/sim_context.c',
  'kernel/sim_device.c',
  'kernel/sim_handles.c',
  'kernel/sim_reset.c',
  'kernel/sim_ring.c',
  'kernel/sim_shim.c',
  'kernel/sim_submit.c',
  'kernel/sim_sync.c',

  'cp/sim_cores.c',
  'cp/sim_cp.c',
  'cp/sim_describe.c',
  'cp/sim_dispatch.c',
  'cp/sim_dma.c',
  'cp/sim_engine.c',
  'cp/sim_packets.c',
)

amdgpu_sim_shader_files = files(
  meson.project_source_root() / 'src/amd/drm-shim/amdgpu_devices.c',

  'isa/sim_access.c',
  'isa/sim_buffer.c',
  'isa/sim_control.c',
  'isa/sim_cross_lane.c',
  'isa/sim_decode.c',
  'isa/sim_disassemble.c',
  'isa/sim_dwarf.cpp',
  'isa/sim_flat.c',
  'isa/sim_float.c',
  'isa/sim_global.c',
  'isa/sim_image.c',
  'isa/sim_lds.c',
  'isa/sim_parse.c',
  'isa/sim_salu.c',
  'isa/sim_scratch.c',
  'isa/sim_source.c',
  'isa/sim_texel.c',
  'isa/sim_texture.c',
  'isa/sim_valu.c',
  'isa/sim_valu_bind.c',
  'isa/sim_valu_compare.c',
  'isa/sim_valu_float.c',
  'isa/sim_valu_integer.c',
  'isa/sim_wait.c',
  'isa/sim_wait_stores.c',
  'isa/sim_watch.c',
  'isa/sim_wave.c',

  'memory/sim_cache.c',
  'memory/sim_chip.c',
  'memory/sim_l2.c',
  'memory/sim_memory.c',
  'memory/sim_navi48.c',
  'memory/sim_options.c',
  'memory/sim_report.c',
  'memory/sim_stats.c',
  'memory/sim_storage.c',
)

libamdgpu_sim_drm_shim = shared_library(
  'amdgpu_sim_drm_shim',
  [amdgpu_sim_files, amdgpu_sim_shader_files, sid_tables_h],
  include_directories : [inc_include, inc_src, inc_amd, inc_amd_common],
  dependencies : [dep_dl, dep_drm_shim, dep_llvm, dep_m, dep_thread, idep_amdgfxregs_h, idep_mesautil],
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
  cpp_args : ['-Wextra', '-Werror', '-Wno-unused-parameter'],
  override_options : ['optimization=3'],
  gnu_symbol_visibility : 'hidden',
  install : true,
)

# For a test that decodes instructions without a device.
idep_amdgpu_sim_shaders = declare_dependency(
  objects : libamdgpu_sim_drm_shim.extract_objects(amdgpu_sim_shader_files),
  compile_args : [pre_args, '-Wno-sign-compare', '-Wno-unused-parameter'],
  include_directories : ['.', inc_include, inc_src, inc_amd, inc_amd_common],
  dependencies : [dep_libdrm, dep_libdrm_amdgpu, dep_llvm, dep_m, idep_amdgfxregs_h, idep_mesautil],
  link_with : libamd_common,
)
