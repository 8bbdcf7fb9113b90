# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# Everything up to the PTX needs only LLVM. The rest needs the CUDA toolkit.

_devlib_dir = meson.project_source_root() / 'src/amd/devlib'

_clang = generator(
  mesa.get_variable('prog_devenq_clang'),
  arguments : [
    '-x', 'cl', '-cl-std=CL2.0', '-target', 'nvptx64-unknown-nvidiacl', '-march=sm_90',
    '-Xclang', '-target-feature', '-Xclang', '+ptx86', '-Xclang', '-cl-ext=+all',
    '-nogpulib', '-O2', '-I' + _devlib_dir, '-I' + meson.current_source_dir(),
    '-DDEVENQ_TARGET_HEADER="nvptx.h"', '@EXTRA_ARGS@',
    '-Wall', '-Wextra', '-Werror', '-Wno-unused-function', '-Wno-unused-parameter',
    '-MD', '-MF', '@DEPFILE@', '-emit-llvm', '-c', '@INPUT@', '-o', '@OUTPUT@',
  ],
  depfile : '@BASENAME@.d',
  output : '@BASENAME@.bc',
)

_units = ['scratch.cl']
foreach _unit : [
  'builtins/collective',
  'builtins/shared_add',
  'builtins/sync',
  'builtins/work_item',
  'enqueue/enqueue',
  'enqueue/enter_block',
  'enqueue/event',
  'enqueue/ndrange',
  'enqueue/pipe',
  'enqueue/postpone',
  'scheduler/relay',
  'scheduler/tasks',
]
  _units += _devlib_dir / _unit + '.cl'
endforeach

_link = [mesa.get_variable('prog_devenq_llvm_link'), '@INPUT@', '-o', '@OUTPUT@']
_devlib = custom_target(input : _clang.process(_units), output : 'devlib.bc', command : _link)
_resident = custom_target(
  input : _clang.process('resident.cl', extra_args : '-fno-unroll-loops'),
  output : 'resident.bc',
  command : _link,
)

_compile = executable(
  'compile',
  'compile.c',
  c_args : [mesa.get_variable('pre_args'), mesa.get_variable('devenq_warning_args'), '-Werror'],
  include_directories : mesa.get_variable('inc_devenq_devlib'),
  dependencies : mesa.get_variable('idep_devenq_lower'),
)

_libclc = mesa.get_variable('devenq_libclc_dir') / 'nvptx64--nvidiacl.bc'
_nvcc = find_program('nvcc', dirs : '/usr/local/cuda/bin', required : false, disabler : true)

_cubins = []
foreach _name : [
  'both_ends', 'demo', 'events', 'forest', 'launches', 'pipes', 'recursion', 'search', 'tasks',
]
  _ptx = custom_target(
    input : _clang.process(
      '../kernels' / _name + '.cl',
      extra_args : ['-Xclang', '-disable-llvm-passes'],
    ),
    output : _name + '.ptx',
    command : [_compile, '@INPUT@', _devlib, _libclc, _resident, '@OUTPUT@'],
    build_by_default : _name == 'forest',
  )

  # The resident kernel's 1,024 threads get 64 registers each. Where there is nvcc, every build
  # assembles all the programs, so one that it refuses is noticed without a GPU.
  _cubins += custom_target(
    input : _ptx,
    output : _name + '.cubin',
    command : [_nvcc, '-arch=sm_90', '-maxrregcount=64', '-cubin', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default : true,
  )
endforeach

custom_target(
  input : ['cuda.cu', 'peers.cu', 'peer_programs.cu', bench_workloads.extract_all_objects(recursive : false)],
  output : 'bench-nvidia',
  command : [
    _nvcc, '-arch=sm_90', '-O2', '-rdc=true', '-Xcompiler=-Wall',
    '-std=c++20',
    '-I' + meson.current_source_dir() / '..', '-I' + _devlib_dir,
    '@INPUT@', '-o', '@OUTPUT@',
  ],
  depend_files : [
    'check.h', 'peers.h', 'records.h', 'resident.h', '../device.h', '../workloads/workloads.h',
    _devlib_dir / 'abi/layout.h', _devlib_dir / 'abi/pipe.h', _devlib_dir / 'abi/tree.h',
  ],
  depends : _cubins,
)
