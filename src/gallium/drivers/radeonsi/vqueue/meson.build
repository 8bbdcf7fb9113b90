# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

libradeonsi_vqueue = static_library(
  'radeonsi_vqueue',
  files(
    'si_vqueue_copy.c',
    'si_vqueue_buffer.c',
    'si_vqueue_debug.c',
    'si_vqueue_image.c',
    'si_vqueue_job.c',
    'si_vqueue_launch.c',
    'si_vqueue_pm4.c',
    'si_vqueue_probe.c',
    'si_vqueue_program.c',
    'si_vqueue_queue.c',
    'si_vqueue_screen.c',
    'si_vqueue_store.c',
    'si_vqueue_tree.c',
    'si_vqueue_verdict.c',
  ),
  devenq_binaries_c,
  c_args : [devenq_warning_args, '-Wno-old-style-declaration', '-Wno-sign-compare'], # for si_pipe.h
  include_directories : [radeonsi_include_dirs, inc_radeonsi, inc_devenq_devlib],
  gnu_symbol_visibility : 'hidden',
  dependencies : radeonsi_deps,
)
