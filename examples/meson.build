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

executable(
  'devenq-mosaic',
  'mosaic.c',
  c_args : [_args, meson.current_source_dir() / 'mosaic.cl'],
  dependencies : [dep_opencl, dependency('libpng')],
  install : true,
)

example_bfs = executable(
  'devenq-bfs',
  'bfs.cpp',
  cpp_args : [_args, meson.current_source_dir() / 'bfs.cl'],
  dependencies : dep_opencl,
  install : true,
)

install_man('devenq-bfs.1', 'devenq-mandelbrot.1', 'devenq-mosaic.1')

if get_option('devenq')
  _module = custom_target(
    input : ['make-module', 'tree_search.clcpp'],
    output : 'tree_search.spv',
    command : ['bash', '@INPUT@', '@OUTPUT@', prog_clang, prog_llvm_spirv],
  )

  # A header with the module's checksum has the example compiled again when that changes.
  _stamp = custom_target(
    input : _module,
    output : 'tree_search.h',
    command : ['sh', '-c', 'echo "#define CHECKSUM $(cksum <"$0")"', '@INPUT@'],
    capture : true,
  )
  executable(
    'devenq-tree-search',
    ['tree_search.c', _stamp],
    c_args : [_args, _stamp.full_path(), '-Wa,-I' + meson.current_build_dir()],
    dependencies : dep_opencl,
    install : true,
  )
  install_man('devenq-tree-search.1')
endif
