# Copyright 2026 The mesa-devenq authors
# SPDX-License-Identifier: MIT

foreach name, processors : {
  'dot-products' : ['gfx906', 'gfx1030', 'gfx1100', 'gfx1201'],
  'dual-issue' : ['gfx1100', 'gfx1150'],
  'fence-in-loop' : ['gfx1010', 'gfx1030'],
  'mul24' : ['polaris10', 'gfx900', 'gfx1100'],
  'point-samples' : ['gfx1153'],
  'scalar-loads' : ['gfx900'],
  'scratch-offset' : ['gfx1100'],
  'selections' : ['polaris10', 'gfx900', 'gfx1030'],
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
