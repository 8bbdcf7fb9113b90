# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

llvm_bindir = mesa.get_variable('devenq_llvm_bindir')

# OpenCL C 1.x sees clang's declarations too, when it is built with -cl-opt-disable.
foreach std : ['CL1.2', 'CL2.0', 'CL3.0']
  test(
    'builtins-' + std,
    mesa.get_variable('prog_python'),
    args : [
      files('check_builtins.py'),
      '--clang', llvm_bindir / 'clang',
      '--nm', llvm_bindir / 'llvm-nm',
      '--std', std,
      mesa.get_variable('devenq_devlib'),
      mesa.get_variable('devenq_math'),
      mesa.get_variable('devenq_libclc'),
    ],
    suite : 'devlib',
    timeout : 300,
  )
endforeach

_accuracy = executable(
  'accuracy',
  'accuracy.c',
  dependencies : [idep_cl_test, meson.get_compiler('c').find_library('m')],
)

foreach gpu : ['polaris10', 'navi31']
  test('accuracy-' + gpu, find_program(devenq_run), args : ['--sim', gpu, _accuracy], suite : 'devlib', timeout : 300)
endforeach

test(
  'policy',
  executable(
    'policy',
    'policy.c',
    c_args : ['-Wall', '-Wextra', '-Werror'],
    include_directories : mesa.get_variable('inc_devenq_devlib'),
  ),
  suite : 'devlib',
)
