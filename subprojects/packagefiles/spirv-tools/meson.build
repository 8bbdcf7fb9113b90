# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# The validator, for a system whose own is too old. Debian 12's refuses every printf.
project('spirv-tools', 'cpp', version : '2025.1', default_options : ['cpp_std=c++17'])

headers = subproject('spirv-headers')
registry = headers.get_variable('registry')
grammar = registry / 'unified1/extinst.@0@.grammar.json'
python = find_program('python3')
tables = [python, files('utils/generate_grammar_tables.py'), '--output-language=c++']

generated = [
  custom_target(
    output : [
      'core.insts-unified1.inc', 'operand.kinds-unified1.inc', 'extension_enum.inc',
      'enum_string_mapping.inc', 'glsl.std.450.insts.inc', 'opencl.std.insts.inc',
    ],
    command : [
      tables,
      '--spirv-core-grammar', registry / 'unified1/spirv.core.grammar.json',
      '--extinst-debuginfo-grammar', grammar.format('debuginfo'),
      '--extinst-cldebuginfo100-grammar', grammar.format('opencl.debuginfo.100'),
      '--extinst-glsl-grammar', grammar.format('glsl.std.450'),
      '--extinst-opencl-grammar', grammar.format('opencl.std.100'),
      '--core-insts-output', '@OUTPUT0@', '--operand-kinds-output', '@OUTPUT1@',
      '--extension-enum-output', '@OUTPUT2@', '--enum-string-mapping-output', '@OUTPUT3@',
      '--glsl-insts-output', '@OUTPUT4@', '--opencl-insts-output', '@OUTPUT5@',
    ],
  ),
  custom_target(
    input : 'utils/generate_registry_tables.py',
    output : 'generators.inc',
    command : [python, '@INPUT@', '--xml', registry / 'spir-v.xml', '--generator-output', '@OUTPUT@'],
  ),
  custom_target(
    input : ['utils/update_build_version.py', 'CHANGES'],
    output : 'build-version.inc',
    command : [python, '@INPUT@', '@OUTPUT@'],
    env : {'FORCED_BUILD_VERSION_DESCRIPTION' : meson.project_version()},
  ),
]

foreach name, prefix : {
  'debuginfo' : '',
  'nonsemantic.clspvreflection' : '',
  'nonsemantic.shader.debuginfo.100' : 'SHDEBUG100_',
  'nonsemantic.vkspreflection' : '',
  'opencl.debuginfo.100' : 'CLDEBUG100_',
  'spv-amd-gcn-shader' : '',
  'spv-amd-shader-ballot' : '',
  'spv-amd-shader-explicit-vertex-parameter' : '',
  'spv-amd-shader-trinary-minmax' : '',
}
  generated += custom_target(
    output : name + '.insts.inc',
    command : [
      tables, '--extinst-vendor-grammar', grammar.format(name), '--vendor-insts-output', '@OUTPUT@',
      '--vendor-operand-kind-prefix=' + prefix,
    ],
  )
endforeach

foreach header, name : {
  'DebugInfo.h' : 'debuginfo',
  'NonSemanticShaderDebugInfo100.h' : 'nonsemantic.shader.debuginfo.100',
  'OpenCLDebugInfo100.h' : 'opencl.debuginfo.100',
}
  generated += custom_target(
    input : 'utils/generate_language_headers.py',
    output : header,
    command : [
      python, '@INPUT@', '--extinst-grammar', grammar.format(name), '--extinst-output-path', '@OUTPUT@',
    ],
  )
endforeach

sources = run_command('sh', '-c', 'ls source/*.cpp source/util/*.cpp source/val/*.cpp', check : true)
includes = [include_directories('.', 'include'), headers.get_variable('inc_spirv_headers')]
add_project_arguments('-fno-exceptions', '-DNDEBUG', '-w', language : 'cpp')

dep_tools = declare_dependency(
  link_with : static_library('SPIRV-Tools', sources.stdout().split(), generated, include_directories : includes),
  include_directories : include_directories('include', is_system : true),
)
meson.override_dependency('SPIRV-Tools', dep_tools)
