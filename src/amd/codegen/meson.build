# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# Mesa's headers and LLVM's leave parameters unused.
devenq_warning_args = ['-Wall', '-Wextra', '-Wno-unused-parameter']

# A distribution's compiler may have warnings that ours does not.
if meson.is_subproject()
  devenq_warning_args += '-Werror'
endif

libdevenq_codegen = static_library(
  'devenq_codegen',
  files('emit.cpp', 'ir_quirks.c', 'machine_quirks.cpp'),
  c_args : devenq_warning_args,
  cpp_args : devenq_warning_args,
  gnu_symbol_visibility : 'hidden',
  dependencies : [dep_llvm, idep_mesautil],
)

idep_devenq_codegen = declare_dependency(
  link_with : libdevenq_codegen,
  include_directories : inc_amd,
  dependencies : [dep_llvm, idep_mesautil],
)

prog_devenq_llc = executable(
  'devenq-llc',
  'llc.c',
  c_args : devenq_warning_args,
  dependencies : idep_devenq_codegen,
)
