# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# `run` builds the fuzzer with clang. This keeps it compiling, and tells the lint how.
static_library(
  'fuzz-binary',
  'binary.c',
  c_args : mesa.get_variable('pre_args'),
  include_directories : '../../src/gallium/frontends/clover/devenq',
  dependencies : mesa.get_variable('idep_devenq_lower'),
)
