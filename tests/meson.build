# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

if get_option('devenq')
  subdir('clients')
  subdir('lowering')
  subdir('devlib')
  subdir('models')
  subdir('piglit')
endif

subdir('sim')
