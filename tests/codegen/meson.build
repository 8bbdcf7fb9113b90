# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

foreach name, processors : {
  'dual-issue' : ['gfx1100', 'gfx1150'],
  'fence-in-loop' : ['gfx1010', 'gfx1030'],
  'scratch-offset' : ['gfx1100'],
}
  foreach processor : processors
    test(
      name + '-' + processor,
      find_program('check'),
      args : [
        mesa.get_variable('devenq_llvm_bindir'),
        mesa.get_variable('prog_devenq_llc'),
        processor,
        files(name + '.cl'),
      ],
      suite : 'codegen',
    )
  endforeach
endforeach
