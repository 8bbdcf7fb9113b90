# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# `run` builds the fuzzer with clang. This keeps it compiling, and tells the lint how.
static_library(
  'fuzz-binary',
  'binary.c',
  c_args : mesa.get_variable('pre_args'),
  dependencies : mesa.get_variable('idep_devenq_compiler'),
)

executable('fuzz-sources', 'sources.c', dependencies : idep_cl_test)
executable('fuzz-modules', 'modules.c', dependencies : idep_cl_test)
