# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

executable('launch', 'launch.c', dependencies : idep_cl_test)

test('debugging', find_program('check'), workdir : meson.project_build_root(), timeout : 120)
