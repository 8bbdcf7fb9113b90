# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_assemble = executable(
  'assemble',
  'assemble.c',
  c_args : '-D_GNU_SOURCE',
  dependencies : dependency('SPIRV-Tools'),
  link_language : 'cpp',
)
_python = mesa.get_variable('prog_python')

test(
  'spirv-coverage',
  _python,
  args : ['-B', files('check_coverage.py'), _assemble, mesa.get_variable('devenq_spirv_registry')],
  suite : 'spirv',
)

# These have sub-groups of 64 and of 32.
foreach gpu : ['polaris10', 'navi31']
  test(
    'spirv-' + gpu,
    find_program(devenq_run),
    args : ['--sim', gpu, _python.full_path(), '-B', files('run_modules.py'), _assemble],
    suite : 'spirv',
    timeout : 600,
  )
endforeach
