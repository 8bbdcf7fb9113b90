# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

subdir('lower')
subdir('compiler')

clover_cpp_args += '-DHAVE_DEVENQ'

libclover_devenq = static_library(
  'clover_devenq',
  files(
    'api.cpp',
    'api/executable.cpp',
    'api/program.cpp',
    'corrections.cpp',
    'device_queue.cpp',
    'host_map.cpp',
    'host_queue.cpp',
    'info.cpp',
    'kernel.cpp',
    'launch.cpp',
    'launch_api.cpp',
    'pipe.cpp',
    'trace.cpp',
    'transfer.cpp',
  ),
  sha1_h,
  c_args : devenq_warning_args,
  cpp_args : [devenq_warning_args, clover_cpp_args, clover_opencl_cpp_args],
  include_directories : [clover_incs, inc_clover],
  gnu_symbol_visibility : 'hidden',
  link_with : libdevenq_compiler,
  dependencies : [dep_llvm, idep_mesautil],
)
