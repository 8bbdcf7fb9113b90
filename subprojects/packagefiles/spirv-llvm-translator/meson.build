# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# Khronos's translator, for a system that does not package it for LLVM 19.
project('spirv-llvm-translator', 'cpp', version : '19.1.6', default_options : ['cpp_std=c++17'])

dep_llvm = dependency('llvm', version : ['>= 19', '< 20'], method : 'config-tool')
add_project_arguments('-fno-exceptions', '-DNDEBUG', '-w', language : 'cpp')

sources = []
foreach name : [
  'libSPIRV/SPIRVBasicBlock',
  'libSPIRV/SPIRVDebug',
  'libSPIRV/SPIRVDecorate',
  'libSPIRV/SPIRVEntry',
  'libSPIRV/SPIRVError',
  'libSPIRV/SPIRVFunction',
  'libSPIRV/SPIRVInstruction',
  'libSPIRV/SPIRVModule',
  'libSPIRV/SPIRVStream',
  'libSPIRV/SPIRVType',
  'libSPIRV/SPIRVValue',
  'LLVMSPIRVOpts',
  'LLVMToSPIRVDbgTran',
  'Mangler/FunctionDescriptor',
  'Mangler/Mangler',
  'Mangler/ManglingUtils',
  'Mangler/ParameterType',
  'OCLToSPIRV',
  'OCLTypeToSPIRV',
  'OCLUtil',
  'PreprocessMetadata',
  'SPIRVBuiltinHelper',
  'SPIRVLowerBitCastToNonStandardType',
  'SPIRVLowerBool',
  'SPIRVLowerConstExpr',
  'SPIRVLowerLLVMIntrinsic',
  'SPIRVLowerMemmove',
  'SPIRVLowerOCLBlocks',
  'SPIRVReader',
  'SPIRVRegularizeLLVM',
  'SPIRVToLLVMDbgTran',
  'SPIRVToOCL',
  'SPIRVToOCL12',
  'SPIRVToOCL20',
  'SPIRVTypeScavenger',
  'SPIRVUtil',
  'SPIRVWriter',
  'SPIRVWriterPass',
  'VectorComputeUtil',
]
  sources += 'lib/SPIRV' / name + '.cpp'
endforeach

# An install has the headers in a folder of this name.
run_command('ln', '-sfn', '.', 'include/LLVMSPIRVLib', check : true)

dep_translator = declare_dependency(
  link_with : static_library(
    'LLVMSPIRVLib',
    sources,
    include_directories : [
      include_directories('include', 'lib/SPIRV', 'lib/SPIRV/Mangler', 'lib/SPIRV/libSPIRV'),
      subproject('spirv-headers').get_variable('inc_spirv_headers'),
    ],
    dependencies : dep_llvm,
  ),
  include_directories : include_directories('include', is_system : true),
  dependencies : dep_llvm,
  version : meson.project_version(),
)

meson.override_dependency('LLVMSPIRVLib', dep_translator)
meson.override_find_program(
  'llvm-spirv-19',
  executable('llvm-spirv', 'tools/llvm-spirv/llvm-spirv.cpp', dependencies : dep_translator),
)
