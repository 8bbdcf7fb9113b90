# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

project(
  'mesa-devenq',
  ['c', 'cpp'],
  version : '0.1.0',
  license : 'MIT',
  meson_version : '>= 1.3.0',
  default_options : [
    'c_std=c11',
    'cpp_std=c++17',
    'datadir=/usr/share', # where our libdrm finds the system's names of GPUs
    'debug=false',
    'libdir=lib/mesa-devenq',
    'optimization=1',
  ],
)

# Where the system's libdrm is too old, this one takes its place for Mesa too.
if not dependency('libdrm_amdgpu', version : '>= 2.4.121', required : false).found()
  subproject(
    'libdrm',
    default_options : {
      'amdgpu' : 'enabled',
      'cairo-tests' : 'disabled',
      'default_library' : 'static', # an application may load the system's as well
      'intel' : 'disabled',
      'man-pages' : 'disabled',
      'nouveau' : 'disabled',
      'radeon' : 'enabled',
      'tests' : false,
      'valgrind' : 'disabled',
      'vmwgfx' : 'disabled',
    },
  )
endif

# Likewise for Khronos's translator and validator.
if get_option('devenq')
  dependency('LLVMSPIRVLib', version : '>= 19', fallback : 'spirv-llvm-translator')
  dependency('SPIRV-Tools', version : '>= 2025.1', fallback : 'spirv-tools')
endif

# scripts/setup unpacks Debian's libclc 22 here. Elsewhere the system's is used.
libclc_dir = meson.project_source_root() / 'subprojects/packagecache/libclc-22/usr/lib/clc'

mesa = subproject(
  'mesa',
  default_options : {
    'gallium-drivers' : ['radeonsi'],
    'gallium-opencl' : 'icd',
    'gallium-opencl-devenq' : get_option('devenq'),
    'gallium-opencl-devenq-libclc' : import('fs').is_dir(libclc_dir) ? libclc_dir : '',
    'tools' : ['drm-shim'],
    'llvm' : 'enabled',
    'shared-llvm' : 'enabled',

    'draw-use-llvm' : false,
    'egl' : 'disabled',
    'expat' : 'disabled',
    'gallium-va' : 'disabled',
    'gallium-vdpau' : 'disabled',
    'gallium-xa' : 'disabled',
    'gbm' : 'disabled',
    'gles1' : 'disabled',
    'gles2' : 'disabled',
    'glvnd' : 'disabled',
    'glx' : 'disabled',
    'libunwind' : 'disabled',
    'lmsensors' : 'disabled',
    'opengl' : false,
    'platforms' : [],
    'valgrind' : 'disabled',
    'video-codecs' : [],
    'vulkan-drivers' : [],
    'xmlconfig' : 'disabled',
    'zstd' : 'disabled',
  },
)

dep_opencl = dependency('OpenCL')

# These make SPIR-V for the tests and for an example. The translator reads only the IR of its own
# LLVM, which is Mesa's.
if get_option('devenq')
  mesa_llvm = mesa.get_variable('dep_llvm')
  prog_clang = find_program(mesa_llvm.get_variable(configtool : 'bindir') / 'clang')
  prog_llvm_spirv = find_program('llvm-spirv-' + mesa_llvm.version().split('.')[0])
endif

subdir('tools')
devenq_run = configure_file(
  input : devenq_run_source,
  output : 'devenq-run',
  configuration : devenq_run_in_build,
)

subdir('examples')
subdir('tests')

if get_option('devenq')
  subdir('bench')
endif
