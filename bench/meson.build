# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

bench_inc = include_directories('.')

_args = ['-D_GNU_SOURCE', '-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror']

bench_workloads = static_library(
  'workloads',
  files(
    'workloads/demo.c',
    'workloads/launches.c',
    'workloads/main.c',
    'workloads/pipes.c',
    'workloads/recursion.c',
    'workloads/search.c',
    'workloads/stress.c',
    'workloads/support.c',
    'workloads/tasks.c',
  ),
  c_args : _args,
  include_directories : bench_inc,
)

_programs = []
foreach _name : [
  'both_ends', 'demo', 'events', 'forest', 'launches', 'math', 'ordinary', 'pipes',
  'recursion', 'rocm_pipes', 'search', 'tasks',
]
  _programs += files('kernels' / _name + '.cl')
endforeach

_opencl = static_library(
  'opencl',
  'opencl/device.c',
  custom_target(
    input : ['opencl/embed.py', _programs],
    output : 'sources.c',
    command : [mesa.get_variable('prog_python'), '@INPUT@', '--output', '@OUTPUT@'],
    depend_files : ['kernels/forest.h', '../examples/mandelbrot.cl'],
  ),
  c_args : _args,
  include_directories : bench_inc,
  dependencies : dep_opencl,
)

bench_sim = executable(
  'bench-sim',
  files('sim/counts.c', 'sim/host_queue.c', 'sim/math_functions.c', 'sim/memory.c', 'sim/peers.c'),
  c_args : _args,
  include_directories : bench_inc,
  link_whole : [bench_workloads, _opencl],
  dependencies : dep_opencl,
)

# It has its own main(), so the linker leaves that of the workloads out.
executable(
  'devenq-bench',
  files('opencl/devenq-bench.c', 'opencl/report.c'),
  c_args : _args,
  include_directories : bench_inc,
  link_whole : _opencl,
  link_with : bench_workloads,
  dependencies : dep_opencl,
  install : true,
)
install_man('opencl/devenq-bench.1')

test(
  'counts',
  find_program('sim/run'),
  args : meson.project_build_root(),
  depends : bench_sim,
  suite : 'bench',
  timeout : 600,
)

subdir('nvidia')
subdir('rusticl')
