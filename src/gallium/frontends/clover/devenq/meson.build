# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

subdir('lower')

clover_cpp_args += '-DHAVE_DEVENQ'

_clang_include_dir = run_command(prog_devenq_clang, '-print-resource-dir', check : true).stdout().strip() / 'include'

libclover_devenq = static_library(
  'clover_devenq',
  files(
    'api.cpp',
    'binary_format.c',
    'compiler.cpp',
    'corrections.cpp',
    'device_queue.cpp',
    'executable.cpp',
    'frontend.cpp',
    'host_map.cpp',
    'host_queue.cpp',
    'info.cpp',
    'kernel.cpp',
    'launch.cpp',
    'launch_api.cpp',
    'options.cpp',
    'pipe.cpp',
    'program.cpp',
    'trace.cpp',
    'transfer.cpp',
  ),
  sha1_h,
  c_args : devenq_warning_args,
  cpp_args : [
    devenq_warning_args, clover_cpp_args, clover_opencl_cpp_args,
    '-DDEVENQ_CLANG_INCLUDE_DIR="@0@"'.format(_clang_include_dir),
  ],
  include_directories : [clover_incs, inc_clover],
  gnu_symbol_visibility : 'hidden',
  link_with : libdevenq_lower,
  dependencies : [dep_llvm, idep_mesautil],
)
