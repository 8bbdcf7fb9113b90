# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

bench_inc = include_directories('.')

bench_workloads = static_library(
  'workloads',
  files(
    'workloads/demo.c',
    'workloads/launches.c',
    'workloads/main.c',
    'workloads/pipes.c',
    'workloads/search.c',
    'workloads/stress.c',
    'workloads/support.c',
    'workloads/tasks.c',
  ),
  c_args : ['-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror'],
  include_directories : bench_inc,
)

bench_sim = executable(
  'bench-sim',
  files('sim/opencl.c', 'sim/peers.c'),
  c_args : '-DKERNEL_DIR="@0@"'.format(meson.current_source_dir() / 'kernels'),
  include_directories : bench_inc,
  link_whole : bench_workloads,
  dependencies : idep_cl_test,
)

test(
  'counts',
  find_program('sim/run'),
  args : meson.project_build_root(),
  depends : bench_sim,
  suite : 'bench',
  timeout : 600,
)

subdir('nvidia')
