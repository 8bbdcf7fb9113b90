# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

shared_module(
  'bench-layer',
  'layer.c',
  c_args : ['-Wall', '-Wextra', '-Werror'],
  dependencies : dep_opencl.partial_dependency(compile_args : true, includes : true),
)
