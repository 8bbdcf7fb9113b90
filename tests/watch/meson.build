# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

executable('memory', 'memory.c', dependencies : idep_cl_test)

foreach _part : ['Mistakes', 'Reports', 'Profile']
  test(
    _part.to_lower(),
    find_program('check'),
    args : _part,
    suite : 'watch',
    workdir : meson.project_build_root(),
    timeout : 300,
  )
endforeach
