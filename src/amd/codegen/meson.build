# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# Mesa's headers and LLVM's leave parameters unused.
devenq_warning_args = ['-Wall', '-Wextra', '-Wno-unused-parameter']

# A distribution's compiler may have warnings that ours does not.
if meson.is_subproject()
  devenq_warning_args += '-Werror'
endif

# The compiler is a process of its own, so its LLVM need not be Mesa's. Meson's own search for
# LLVM knows only the versions that are older than Meson.
# The names are tried apart, because LLVM_CONFIG, which names Mesa's, would win over both.
_llvm_config = find_program('llvm-config-22', required : false)
if not _llvm_config.found()
  _llvm_config = find_program('llvm-config', version : ['>= 22', '< 23'])
endif
_llvm = {}
foreach _name : ['bindir', 'includedir', 'libdir', 'version']
  _llvm += {_name : run_command(_llvm_config, '--' + _name, check : true).stdout().strip()}
endforeach

devenq_llvm_bindir = _llvm['bindir']
devenq_llvm_libdir = _llvm['libdir']
devenq_llvm_version = _llvm['version']
dep_devenq_llvm = declare_dependency(
  compile_args : '-isystem' + _llvm['includedir'],
  dependencies : cpp.find_library('LLVM', dirs : devenq_llvm_libdir),
)

libdevenq_codegen = static_library(
  'devenq_codegen',
  files(
    'branch_quirks.c',
    'chip_quirks.c',
    'dot_products.c',
    'emit.cpp',
    'float_quirks.c',
    'integer_quirks.c',
    'ir.c',
    'machine_quirks.cpp',
    'memory_quirks.c',
  ),
  c_args : devenq_warning_args,
  cpp_args : devenq_warning_args,
  gnu_symbol_visibility : 'hidden',
  dependencies : [dep_devenq_llvm, idep_mesautil],
)

idep_devenq_codegen = declare_dependency(
  link_with : libdevenq_codegen,
  include_directories : inc_amd,
  dependencies : [dep_devenq_llvm, idep_mesautil],
)

prog_devenq_llc = executable(
  'devenq-llc',
  'llc.c',
  c_args : devenq_warning_args,
  dependencies : idep_devenq_codegen,
)
