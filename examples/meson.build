# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

mandelbrot = executable(
  'mandelbrot',
  'mandelbrot.c',
  c_args : [
    '-Wall', '-Wextra', '-Werror',
    '-DKERNEL_FILE="@0@"'.format(meson.current_source_dir() / 'mandelbrot.cl'),
  ],
  dependencies : [dep_opencl, dependency('libpng'), meson.get_compiler('c').find_library('m')],
)
