# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

if get_option('devenq')
  subdir('clients')
  subdir('codegen')
  subdir('models')
  subdir('runtime')
  subdir('piglit')
  subdir('lowering')
  subdir('debugging')
  subdir('watch')
  subdir('devlib')
  subdir('fuzz')
  subdir('spirv')

  test('trace', mesa.get_variable('prog_python'), args : [files('trace/check_trace.py'), devenq_run, run_case], timeout : 120)
  test('programs', find_program('programs/run.py'), args : ['0-39', '--build', meson.project_build_root()], timeout : 900)
  test('devenq-check', find_program('check/run'), args : [meson.project_build_root(), 'navi21'], timeout : 300)
endif

subdir('sim')
