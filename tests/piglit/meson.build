# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_args = ['-D_GNU_SOURCE', '-Wall', '-Wextra', '-Wno-unused-parameter', '-Werror']
_deps = [dep_opencl, dependency('threads')]

idep_cl_test = declare_dependency(
  link_with : static_library('cl-test', 'test.c', c_args : _args, dependencies : _deps),
  compile_args : [_args, '-DTEST_DIR="@0@"'.format(meson.current_source_dir())],
  include_directories : '.',
  dependencies : _deps,
)

run_case = executable('run-case', 'run_case.c', dependencies : idep_cl_test)

foreach _name : [
  'bad-binaries',
  'buffer-addresses',
  'build-cache',
  'callbacks',
  'compiler-failures',
  'device-queues',
  'event-order',
  'exit-in-flight',
  'exits',
  'faults',
  'held-back-launches',
  'host-pointer',
  'hung-launch',
  'link-blocks',
  'many-kernels',
  'many-trees',
  'maps',
  'million-children',
  'pipe-between-queues',
  'pipe-objects',
  'program-queries',
  'queries',
  'random-commands',
  'random-trees',
  'recoveries',
  'release-in-flight',
  'saved-binaries',
  'threads',
  'transfers',
  'tree-completion',
  'two-devices',
  'untidy-input',
]
  executable('api-' + _name, 'api' / _name + '.c', dependencies : idep_cl_test)
endforeach
