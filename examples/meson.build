# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# The assembler embeds each example's kernels. -imacros makes them a dependency.
_args = ['-Wall', '-Wextra', '-Werror', '-imacros']

example_mandelbrot = executable(
  'devenq-mandelbrot',
  'mandelbrot.c',
  c_args : [_args, meson.current_source_dir() / 'mandelbrot.cl'],
  dependencies : [dep_opencl, dependency('libpng'), meson.get_compiler('c').find_library('m')],
  install : true,
)

example_bfs = executable(
  'devenq-bfs',
  'bfs.cpp',
  cpp_args : [_args, meson.current_source_dir() / 'bfs.cl'],
  dependencies : dep_opencl,
  install : true,
)

install_man('devenq-bfs.1', 'devenq-mandelbrot.1')
