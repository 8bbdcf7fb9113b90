# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# Clover's headers are not on the include path, so that another frontend can use this as it is.
_includes = [inc_include, inc_src, inc_gallium, inc_gallium_aux]

idep_devenq_runtime = declare_dependency(
  link_with : static_library(
    'devenq_runtime',
    files(
      'amd_attributes.c',
      'batch.c',
      'buffer.c',
      'callbacks.c',
      'capabilities.c',
      'code.c',
      'command.c',
      'copies.c',
      'device.c',
      'failures.c',
      'guard.c',
      'host_call.c',
      'image.c',
      'image_format.c',
      'image_transfer.c',
      'launch.c',
      'map.c',
      'output.c',
      'pace.c',
      'process.c',
      'queue.c',
      'range.c',
      'slices.c',
      'svm.c',
      'svm_chunk.c',
      'svm_host.c',
      'trace.c',
      'transfer.c',
      'tree.c',
      'watcher.c',
    ),
    c_args : [
      devenq_warning_args,
      '-DCL_TARGET_OPENCL_VERSION=300',
      f'-DDEVENQ_LLVM_VERSION="@devenq_llvm_version@"',
    ],
    include_directories : _includes,
    gnu_symbol_visibility : 'hidden',
    dependencies : [dep_dl, idep_mesautil],
  ),
  include_directories : _includes,
  dependencies : idep_mesautil,
)
