# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

lower = executable(
  'lower',
  'lower.c',
  c_args : mesa.get_variable('pre_args'),
  include_directories : mesa.get_variable('inc_devenq_devlib'),
  dependencies : mesa.get_variable('idep_devenq_lower'),
)

foreach name : [
  'enqueue-forms',
  'entry-points',
  'error-captures',
  'error-local-args',
  'error-printf',
  'error-recursion',
  'error-undefined',
  'generic-pointers',
  'memory-model',
  'packet-alignment',
  'printf',
  'statuses',
  'tasks',
  'variables',
]
  test(
    name,
    find_program('check'),
    args : [
      mesa.get_variable('devenq_llvm_bindir'),
      lower,
      mesa.get_variable('devenq_devlib'),
      mesa.get_variable('devenq_libclc'),
      files(name + '.cl'),
    ],
    suite : 'lowering',
  )
endforeach

block_facts = executable(
  'block-facts',
  'block_facts.c',
  c_args : mesa.get_variable('pre_args'),
  dependencies : [idep_cl_test, mesa.get_variable('idep_devenq_compiler')],
)

foreach name, variants : {
  'bounds' : ['source', 'unoptimised', 'spirv-O0', 'spirv-O2'],
  'waits' : ['source', 'nopack', 'spirv-O0', 'spirv-O2'],
}
  foreach variant : variants
    test(
      name + '-' + variant,
      find_program(devenq_run),
      args : ['--sim', 'vega10', block_facts, files(name + '.cl'), variant],
      suite : 'lowering',
      timeout : 120,
    )
  endforeach
endforeach
