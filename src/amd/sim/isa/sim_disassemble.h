/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns instruction words into a line of text that says all that they do. */

#ifndef SIM_DISASSEMBLE_H
#define SIM_DISASSEMBLE_H

#include "memory/sim_chip.h"

#define SIM_MAX_INST_WORDS 3

struct sim_disassembly {
   char text[256];
   unsigned size_B; /* 0 if the words are not an instruction */
   /* The number of a bit that is set and that the text does not account for, or -1. */
   int hidden_bit;
};

/* The result is freed with its ralloc parent. */
struct sim_disassembler *sim_disassembler_create(void *parent, const struct sim_chip *chip,
                                                 unsigned wave_size);
struct sim_disassembly sim_disassemble(struct sim_disassembler *disassembler, const uint32_t *words,
                                       unsigned num_words);

#endif
