# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

# It runs in the application's process, so it uses Mesa's LLVM and not the compiler's.
shared_library(
  'devenq_watch',
  files(
    '../runtime/failures.c',
    'check/accesses.c',
    'check/check.c',
    'check/commands.c',
    'check/facts.c',
    'check/groups.c',
    'check/objects.c',
    'check/order.c',
    'check/pages.c',
    'check/pipes.c',
    'check/races.c',
    'check/report.c',
    'check/unset.c',
    'glue.cpp',
    'profile/count.c',
    'profile/gather.c',
    'profile/write.c',
    'source.c',
    'watch.c',
  ),
  c_args : devenq_warning_args,
  cpp_args : devenq_warning_args,
  include_directories : [include_directories('..'), inc_include, inc_src],
  gnu_symbol_visibility : 'hidden',
  dependencies : [dep_llvm, idep_mesautil],
  override_options : ['optimization=2'],
  install : true,
)
