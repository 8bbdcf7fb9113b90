# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# The driver needs this part too, and must not load the compiler's LLVM.
libdevenq_program = static_library(
  'devenq_program',
  files('program.c'),
  c_args : devenq_warning_args,
  include_directories : [inc_include, inc_src],
  gnu_symbol_visibility : 'hidden',
  dependencies : idep_mesautil,
)

libdevenq_lower = static_library(
  'devenq_lower',
  files(
    'adapt_spirv.c',
    'build_entries.c',
    'check_captures.c',
    'check_clock.c',
    'check_inlining.c',
    'check_sizes.c',
    'constants.c',
    'count_enqueues.c',
    'define_results.c',
    'describe_args.c',
    'find_early_exits.c',
    'find_guards.c',
    'find_ignored_statuses.c',
    'find_kernels.c',
    'find_ranges.c',
    'find_tasks.c',
    'find_waits.c',
    'flow.c',
    'forward_packets.c',
    'ir.c',
    'keep_lines.c',
    'link_libraries.c',
    'loops.cpp',
    'lower.c',
    'lower_allocas.c',
    'lower_enqueue.c',
    'lower_generic.c',
    'lower_globals.c',
    'lower_intrinsics.c',
    'lower_math.c',
    'lower_printf.c',
    'lower_saturations.c',
    'lower_traps.c',
    'match_calls.c',
    'outline_enqueues.c',
    'share_atomics.c',
    'target.c',
    'task_operations.c',
  ),
  c_args : devenq_warning_args,
  cpp_args : devenq_warning_args,
  include_directories : [inc_include, inc_src],
  gnu_symbol_visibility : 'hidden',
  dependencies : [dep_devenq_llvm, idep_mesautil],
)

idep_devenq_lower = declare_dependency(
  link_with : [libdevenq_lower, libdevenq_program],
  include_directories : [include_directories('.'), inc_include, inc_src],
  dependencies : [dep_devenq_llvm, idep_mesautil],
)
