# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

executable(
  'bindings',
  'bindings.cpp',
  cpp_args : ['-Wall', '-Wextra', '-Werror'],
  dependencies : dep_opencl,
)

_check = find_program('check')

foreach _client : ['Bench', 'Bfs', 'Bindings', 'Clinfo', 'Mandelbrot', 'Mosaic', 'PyOpenCL', 'TreeSearch']
  test(
    _client,
    _check,
    args : _client,
    workdir : meson.project_build_root(),
    suite : 'clients',
    timeout : 300,
  )
endforeach

test(
  'Tutorial',
  mesa.get_variable('prog_python'),
  args : [files('tutorial.py'), devenq_run],
  suite : 'clients',
  timeout : 300,
)
