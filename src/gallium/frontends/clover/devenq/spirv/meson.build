# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_llvm = dep_llvm.version().split('.')[0].to_int()
_translator = dependency('LLVMSPIRVLib', version : [f'>= @_llvm@', '< @0@'.format(_llvm + 1)])
_deps = [_translator, dependency('SPIRV-Tools', version : '>= 2025.1'), dep_llvm, idep_mesautil]

# A distribution can upgrade its shared library under us, so the disk cache's key covers it.
devenq_translator_library = ''
if _translator.type_name() != 'internal'
  _link = run_command(cpp, '-print-file-name=libLLVMSPIRVLib.so', check : true).stdout().strip()
  devenq_translator_library = run_command('realpath', _link, check : true).stdout().strip()
endif

# Mesa has copies of Khronos's headers and grammar, which the tests read too.
devenq_spirv_registry = meson.project_source_root() / 'src/compiler/spirv'

# All of devenq-translator. targets/opencl links it, because it must be beside the driver.
idep_devenq_translator_main = declare_dependency(
  link_whole : static_library(
    'devenq_translator_main',
    files(
      '../compiler/message.c',
      '../compiler/serve.c',
      'arithmetic.c',
      'builder.c',
      'composites.c',
      'copies.c',
      'enqueues.c',
      'fold.c',
      'hints.c',
      'images.c',
      'inputs.c',
      'kernels.c',
      'main.c',
      'module.c',
      'names.c',
      'operands.c',
      'scopes.c',
      'sink.c',
      'specialise.c',
      'support.c',
      'translator.cpp',
      'variables.c',
    ),
    c_args : devenq_warning_args,
    cpp_args : devenq_warning_args,
    include_directories : [include_directories('..'), inc_include, inc_src],
    gnu_symbol_visibility : 'hidden',
    dependencies : _deps,
  ),
  dependencies : _deps,
)
