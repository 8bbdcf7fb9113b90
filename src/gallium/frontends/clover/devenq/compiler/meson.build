# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_clang_dir = run_command(prog_devenq_clang, '-print-resource-dir', check : true).stdout().strip()
_llvm_libdir = dep_llvm.get_variable(cmake : 'LLVM_LIBRARY_DIR', configtool : 'libdir')
_args = [
  devenq_warning_args,
  '-DDEVENQ_CLANG_INCLUDE_DIR="@0@/include"'.format(_clang_dir),
  '-DDEVENQ_CLANG_LIBRARY="@0@/libclang-cpp.so"'.format(_llvm_libdir),
  '-DDEVENQ_LIBCLC_FORMAT="@0@/%s.bc"'.format(dep_clc.get_variable(pkgconfig : 'libexecdir')),
  '-DDEVENQ_TRANSLATOR_LIBRARY="@0@"'.format(devenq_translator_library),
]
_incs = [include_directories('..'), inc_include, inc_src]

# What the driver calls.
libdevenq_compiler = static_library(
  'devenq_compiler',
  files('binary.c', 'cache.c', 'dependencies.c', 'message.c', 'process.c'),
  c_args : _args,
  include_directories : _incs,
  gnu_symbol_visibility : 'hidden',
  link_with : libdevenq_lower,
  dependencies : [dep_dl, idep_mesautil],
)

idep_devenq_compiler = declare_dependency(
  link_with : libdevenq_compiler,
  include_directories : _incs,
  dependencies : idep_mesautil,
)

# All of devenq-compiler. targets/opencl links it, because it must be beside the driver.
idep_devenq_compiler_main = declare_dependency(
  link_whole : static_library(
    'devenq_compiler_main',
    files(
      'clang.cpp',
      'codegen.c',
      'main.c',
      'options.c',
      'retarget.cpp',
      'serve.c',
      'spirv.c',
      'tidy_ast.cpp',
      'units.c',
    ),
    c_args : _args,
    cpp_args : _args,
    include_directories : _incs,
    gnu_symbol_visibility : 'hidden',
    dependencies : [dep_elf, dep_llvm, idep_devenq_codegen, idep_mesautil],
  ),
  dependencies : [
    dep_clang, dep_elf, idep_devenq_codegen, idep_devenq_compiler, idep_devenq_lower,
  ],
)
