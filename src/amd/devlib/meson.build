# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# The device code must be built by the LLVM that will read it.
prog_devenq_clang = find_program(devenq_llvm_bindir / 'clang')
prog_devenq_llvm_link = find_program(devenq_llvm_bindir / 'llvm-link')

_compile = [
  prog_devenq_clang, '-x', 'cl', '-cl-std=CL2.0', '-target', 'amdgcn-mesa-mesa3d', '-nogpulib',
  # Clang takes an unnamed chip for one that has none of these.
  '-Xclang', '-cl-ext=+__opencl_c_device_enqueue,+__opencl_c_generic_address_space,+__opencl_c_pipes',
  '-O2', '-Wall', '-Wextra', '-Werror', '-Wno-unused-function', '-Wno-unused-parameter',
  '-I' + meson.current_source_dir(), '-MD', '-MF', '@DEPFILE@', '-c', '@INPUT@', '-o', '@OUTPUT@',
]

# Reading the list of a library's functions takes time. So the built-ins that have many overloads
# are in a second part, which a build reads only if the first leaves something undefined.
_names = {
  'core' : [
    'builtins/address_space',
    'builtins/check_clock',
    'builtins/notes',
    'builtins/printf',
    'builtins/shared_add',
    'builtins/sync',
    'builtins/work_item',
    'enqueue/enqueue',
    'enqueue/enter_block',
    'enqueue/event',
    'enqueue/ndrange',
    'enqueue/pipe',
    'enqueue/postpone',
    'enqueue/trace',
    'scheduler/relay',
    'scheduler/tasks',
  ],
  'overloads' : [
    'builtins/async_copy',
    'builtins/atomic',
    'builtins/collective',
    'builtins/half',
    'builtins/image',
    'builtins/integer',
    'builtins/media',
    'builtins/sub_group_moves',
    'builtins/sub_group_scans',
    'builtins/vector_data',
  ],
}
_link = [prog_devenq_llvm_link, '@INPUT@', '-o', '@OUTPUT@']
_parts = []
foreach _part, _unit_names : _names
  _units = []
  foreach _unit : _unit_names
    _units += custom_target(
      input : _unit + '.cl',
      output : '@BASENAME@.bc',
      depfile : '@BASENAME@.d',
      command : [_compile, '-emit-llvm'],
    )
  endforeach
  _parts += custom_target(input : _units, output : _part + '.bc', command : _link)
endforeach

# These two parts as one, for tests.
devenq_devlib = custom_target(input : _parts, output : 'devlib.bc', command : _link, build_by_default : true)

# The math functions are a third part, which is built into the compiler. It takes the mode for
# denormals from each kernel that it is inlined into.
_math_units = []
foreach _unit, _args : {'usual' : [], 'short' : ['-fapprox-func']}
  _math_units += custom_target(
    input : 'math' / _unit + '.cl',
    output : '@BASENAME@.bc',
    depfile : '@BASENAME@.d',
    command : [
      _compile, _args, '-emit-llvm',
      '-Xclang', '-fdenormal-fp-math=dynamic', '-Xclang', '-fdenormal-fp-math-f32=dynamic',
    ],
  )
endforeach

_ocml = meson.global_source_root() / get_option('gallium-opencl-devenq-ocml')
if not import('fs').is_file(_ocml)
  error(_ocml, 'does not exist. Set gallium-opencl-devenq-ocml to ROCm\'s ocml.bc.')
endif

# ocml is built for the triple of AMD's runtime, which makes no difference to arithmetic.
devenq_math = custom_target(
  input : custom_target(input : _math_units, output : 'own-math.bc', command : _link),
  output : 'math.bc',
  command : [_link, _ocml, '--only-needed', '--internalize', '--suppress-warnings'],
)

devenq_math_c = custom_target(
  input : ['embed.py', devenq_math],
  output : 'math.c',
  command : [prog_python, '@INPUT@', '--output', '@OUTPUT@'],
)

# The kernels that the driver launches for itself. Their bitcode is the same for every chip.
_own_bitcode = {}
foreach _kernel : ['copy', 'gate', 'probe', 'resume']
  _own_bitcode += {_kernel : custom_target(
    input : 'kernels' / _kernel + '.cl',
    output : '@BASENAME@.bc',
    depfile : '@BASENAME@.d',
    command : [
      _compile, '-emit-llvm',
      '-mllvm', '-amdgpu-function-calls=false', '-mllvm', '-amdgpu-early-inline-all',
      '-mllvm', '-amdgpu-internalize-symbols',
    ],
  )}
endforeach
_own_kernels = []

# A chip has device enqueue only if it is here, by its ac_get_llvm_processor_name().
_schedulers = []
foreach _processor : [
  'carrizo', 'fiji', 'stoney', 'polaris10', 'polaris11',
  'gfx900', 'gfx902', 'gfx904', 'gfx906', 'gfx909',
  'gfx1010', 'gfx1011', 'gfx1012',
  'gfx1030', 'gfx1031', 'gfx1032', 'gfx1033', 'gfx1034', 'gfx1035', 'gfx1036',
  'gfx1100', 'gfx1101', 'gfx1102', 'gfx1103',
  'gfx1150', 'gfx1151', 'gfx1152', 'gfx1153',
  'gfx1200', 'gfx1201',
]
  _bitcode = custom_target(
    input : 'scheduler/scheduler.cl',
    output : _processor + '.bc',
    depfile : _processor + '.d',
    command : [
      _compile, '-emit-llvm', '-mcpu=' + _processor, '-DDEVENQ_SCHEDULER', '-fno-unroll-loops',
      '-Wframe-larger-than=0', # it is launched without scratch
      '-mllvm', '-amdgpu-function-calls=false', '-mllvm', '-amdgpu-early-inline-all',
      '-mllvm', '-amdgpu-internalize-symbols', # drops clang's callable copy of the kernel
    ],
  )
  _schedulers += custom_target(
    input : _bitcode,
    output : _processor + '.elf',
    command : [prog_devenq_llc, _processor, '@INPUT@', '@OUTPUT@'],
  )
  foreach _kernel, _bitcode : _own_bitcode
    _own_kernels += custom_target(
      input : _bitcode,
      output : '@0@-@1@.elf'.format(_processor, _kernel),
      command : [prog_devenq_llc, _processor, '@INPUT@', '@OUTPUT@'],
    )
  endforeach
endforeach

devenq_binaries_c = custom_target(
  input : ['embed.py', _parts, _own_kernels, _schedulers],
  output : 'binaries.c',
  command : [prog_python, '@INPUT@', '--output', '@OUTPUT@'],
)

inc_devenq_devlib = include_directories('.')
