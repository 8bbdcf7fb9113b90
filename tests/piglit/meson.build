# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_args = ['-D_GNU_SOURCE', '-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror']
_deps = [dep_opencl, dependency('threads')]

_args += '-DTEST_DIR="@0@"'.format(meson.current_source_dir())
_tools = [prog_clang.full_path(), prog_llvm_spirv.full_path()]

idep_cl_test = declare_dependency(
  link_with : static_library(
    'cl-test',
    'test.c',
    c_args : [_args, '-DTEST_CLANG="@0@"'.format(_tools[0]), '-DTEST_LLVM_SPIRV="@0@"'.format(_tools[1])],
    dependencies : _deps,
  ),
  compile_args : _args,
  include_directories : '.',
  dependencies : _deps,
)

run_case = executable('run-case', 'run_case.c', dependencies : idep_cl_test)

foreach _name : [
  'amd-attributes',
  'bad-binaries',
  'buffer-addresses',
  'build-cache',
  'callbacks',
  'clones',
  'compiler-failures',
  'device-queues',
  'embedded-headers',
  'event-order',
  'exit-in-flight',
  'exits',
  'extensions',
  'faults',
  'held-back-launches',
  'host-pointer',
  'hung-launch',
  'image-formats',
  'image-kernels',
  'image-objects',
  'large-buffers',
  'large-groups',
  'link-blocks',
  'long-launches',
  'many-kernels',
  'many-trees',
  'maps',
  'math-options',
  'million-children',
  'other-compiler',
  'pipe-between-queues',
  'pipe-objects',
  'printf-size',
  'probe',
  'program-queries',
  'queries',
  'queues-overlap',
  'random-commands',
  'random-trees',
  'recoveries',
  'release-in-flight',
  'repeatable-builds',
  'safe-mode-clock',
  'saved-binaries',
  'shared-images',
  'spirv',
  'stock-device',
  'strided-copies',
  'svm',
  'svm-heap',
  'svm-without-maps',
  'tall-images',
  'texel-results',
  'threads',
  'transfers',
  'tree-completion',
  'two-devices',
  'untidy-input',
]
  executable('api-' + _name, 'api' / _name + '.c', dependencies : idep_cl_test)
endforeach
