# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

_commands = executable(
  'runtime-commands',
  'commands.c',
  c_args : [mesa.get_variable('pre_args'), mesa.get_variable('devenq_warning_args'), '-DCL_TARGET_OPENCL_VERSION=300'],
  link_args : mesa.get_variable('ld_args_gc_sections'),
  link_with : [mesa.get_variable('libpipe_loader_dynamic'), mesa.get_variable('libgallium')],
  dependencies : mesa.get_variable('idep_devenq_runtime'),
)

test('runtime', find_program(devenq_run), args : ['--sim', 'navi21', _commands])
