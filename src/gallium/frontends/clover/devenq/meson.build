# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

subdir('lower')
subdir('spirv')
subdir('compiler')
subdir('runtime')
if with_tools.contains('drm-shim')
  subdir('watch')
endif

clover_cpp_args += '-DHAVE_DEVENQ'

libclover_devenq = static_library(
  'clover_devenq',
  files(
    'api/api.cpp',
    'api/context.cpp',
    'api/device.cpp',
    'api/event.cpp',
    'api/image.cpp',
    'api/kernel.cpp',
    'api/memory.cpp',
    'api/program.cpp',
    'api/queue.cpp',
    'api/sampler.cpp',
    'api/svm.cpp',
  ),
  sha1_h,
  cpp_args : [devenq_warning_args, clover_cpp_args, clover_opencl_cpp_args],
  include_directories : [clover_incs, inc_clover],
  gnu_symbol_visibility : 'hidden',
  link_with : libdevenq_compiler,
  dependencies : [dep_llvm, idep_devenq_runtime, idep_mesautil],
)
