# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_clang_dir = run_command(prog_devenq_clang, '-print-resource-dir', check : true).stdout().strip()

# Debian's libclc for one LLVM conflicts with that for another, so the compiler gets a copy beside
# itself. The file for this chip serves all.
devenq_libclc_dir = get_option('gallium-opencl-devenq-libclc')
if devenq_libclc_dir == ''
  devenq_libclc_dir = dependency('libclc').get_variable(pkgconfig : 'libexecdir')
endif
devenq_libclc = devenq_libclc_dir / 'tahiti-amdgcn-mesa-mesa3d.bc'
if run_command('grep', '-qaF', 'clang version 22.', devenq_libclc, check : false).returncode() != 0
  error(devenq_libclc, 'is not of libclc 22. Set gallium-opencl-devenq-libclc, or configure afresh.')
endif

_args = [
  devenq_warning_args,
  '-DDEVENQ_CLANG_INCLUDE_DIR="@0@/include"'.format(_clang_dir),
  '-DDEVENQ_TRANSLATOR_LIBRARY="@0@"'.format(devenq_translator_library),
  '-DDEVENQ_CLANG_LIBRARY="@0@"'.format(devenq_llvm_libdir / 'libclang-cpp.so.22.1'),
  '-DDEVENQ_LLVM_LIBRARY="@0@"'.format(devenq_llvm_libdir / 'libLLVM.so.22.1'),
]
_incs = [include_directories('..'), inc_include, inc_src]

# What the driver calls.
libdevenq_compiler = static_library(
  'devenq_compiler',
  files('binary.c', 'cache.c', 'dependencies.c', 'message.c', 'process.c'),
  c_args : _args,
  include_directories : _incs,
  gnu_symbol_visibility : 'hidden',
  link_with : libdevenq_program,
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
      'amd_options.c',
      'clang.cpp',
      'codegen.c',
      'files.cpp',
      'main.c',
      'options.c',
      'retarget.cpp',
      'serve.c',
      'spirv.c',
      'tidy_ast.cpp',
      'union_abi.cpp',
      'units.c',
      'upgrade.c',
      'upgrade_reader.cpp',
    ),
    devenq_math_c,
    c_args : _args,
    cpp_args : _args,
    include_directories : [_incs, inc_devenq_devlib],
    gnu_symbol_visibility : 'hidden',
    dependencies : [dep_elf, idep_devenq_codegen],
  ),
  dependencies : [
    cpp.find_library('clang-cpp', dirs : devenq_llvm_libdir),
    dep_elf,
    idep_devenq_codegen,
    idep_devenq_compiler,
    idep_devenq_lower,
  ],
)
