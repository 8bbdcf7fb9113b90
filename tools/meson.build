# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

fs = import('fs')

# The launcher finds the driver relative to itself, so either copy of it can be moved with the rest.
mesa_build_dir = fs.parent(mesa.get_variable('libamdgpu_sim_drm_shim').full_path()) / '../../..'
mesa_from_build = fs.relative_to(mesa_build_dir, meson.project_build_root())
devenq_run_source = files('devenq-run.in')
devenq_run_in_build = {
  'ICD_DIR' : mesa_from_build / 'src/gallium/targets/opencl',
  'PIPE_DIR' : mesa_from_build / 'src/gallium/targets/pipe-loader',
  'SIM_DIR' : mesa_from_build / 'src/amd/sim',
  'WATCH_DIR' : mesa_from_build / 'src/gallium/frontends/clover/devenq/watch',
}

lib_from_bin = fs.relative_to(
  get_option('prefix') / get_option('libdir'),
  get_option('prefix') / get_option('bindir'),
)
configure_file(
  input : devenq_run_source,
  output : 'devenq-run',
  configuration : {
    'ICD_DIR' : lib_from_bin,
    'PIPE_DIR' : lib_from_bin / 'gallium-pipe',
    'SIM_DIR' : lib_from_bin,
    'WATCH_DIR' : lib_from_bin,
  },
  install_dir : get_option('bindir'),
)

devenq_check = executable(
  'devenq-check',
  'check_steps.c',
  'check_system.c',
  'devenq-check.c',
  custom_target(
    input : '../tests/programs/embed.py',
    output : 'generated_programs.h',
    depend_files : files(
      '../tests/piglit/cases/prelude.h',
      '../tests/programs/device.h',
      '../tests/programs/generator.py',
      '../tests/programs/judge.py',
      '../tests/programs/statements.py',
      '../tests/programs/tree.py',
      '../tests/programs/values.py',
    ),
    command : [mesa.get_variable('prog_python'), '-B', '@INPUT@', '@OUTPUT@'],
  ),
  custom_target(
    input : 'devenq-check.cl',
    output : 'devenq-check.cl.h',
    command : [
      mesa.get_variable('prog_python'), mesa.get_variable('files_xxd'),
      '@INPUT@', '@OUTPUT@', '-n', 'devenq_check_cl',
    ],
  ),
  c_args : [
    '-D_GNU_SOURCE', '-DVERSION="@0@"'.format(meson.project_version()),
    '-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror',
  ],
  dependencies : [dep_opencl, dependency('libdrm'), dependency('libdrm_amdgpu')],
  install : true,
)

install_man('devenq-check.1', 'devenq-run.1')
