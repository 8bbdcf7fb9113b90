/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Decoding goes through text: sim_disassemble makes a line of the words, sim_parse splits the
 * line, and the unit that knows the mnemonic binds it to a function.
 */

#ifndef SIM_DECODE_H
#define SIM_DECODE_H

#include "sim_inst.h"

#define SIM_MAX_MODIFIERS 10

enum sim_asm_kind {
   SIM_ASM_OFF, /* "off", or a name like hwreg(...) for what is in simm16 */
   SIM_ASM_SGPR,
   SIM_ASM_VGPR,
   SIM_ASM_NULL,
   SIM_ASM_INLINE_INT,
   SIM_ASM_INLINE_FLOAT,
   SIM_ASM_LITERAL,
   SIM_ASM_APERTURE,
};

struct sim_asm_operand {
   enum sim_asm_kind kind;
   unsigned reg, num_regs;
   uint64_t integer;
   double real;
   bool abs, neg, sext;
};

struct sim_asm {
   /* Without the suffix of its encoding. */
   const char *mnemonic;
   struct sim_asm_operand operands[SIM_MAX_OPERANDS];
   unsigned num_operands;

   const char *modifiers[SIM_MAX_MODIFIERS];
   unsigned num_modifiers;
   /* An instruction with a modifier that its unit never asked for counts as unknown. */
   uint32_t modifiers_taken;

   /* The unit sets this if the first operand is a result that the wave has to wait for. */
   bool returns_later;

   enum amd_gfx_level gfx_level;
   unsigned wave_size;
};

/* sim_decode.c */
struct sim_decoder *sim_decoder_create(const struct sim_chip *chip);
void sim_decoder_destroy(struct sim_decoder *decoder);
void sim_decoder_trim(struct sim_decoder *decoder);
const struct sim_inst *sim_decode(struct sim_decoder *decoder, const uint32_t *words,
                                  unsigned num_words, unsigned wave_size);
/* Whether running the instruction does anything but report it. */
bool sim_is_known(const struct sim_inst *inst);

/* sim_parse.c */
const char *sim_cut_mnemonic(char **text);
bool sim_parse(char *text, struct sim_asm *line);
bool sim_asm_is(const struct sim_asm *line, const char *names);
bool sim_name_in(const char *name, const char *names);
const char *sim_after(const char *text, const char *prefix);
const char *sim_asm_modifier(struct sim_asm *line, const char *name);
int64_t sim_asm_number(struct sim_asm *line, const char *name, int64_t absent);
uint32_t sim_asm_list(struct sim_asm *line, const char *name, unsigned bits, uint32_t absent);
struct sim_operand sim_asm_source(const struct sim_asm *line, unsigned index, enum sim_type type);
struct sim_operand sim_asm_destination(const struct sim_asm *line, unsigned index,
                                       enum sim_type type);

/* The units. Each returns false for an instruction that it does not know. */
bool sim_bind_salu(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_control(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_wait(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_smem(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_valu(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_cross_lane(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_lds(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_flat(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_buffer(struct sim_asm *line, struct sim_inst *inst);
bool sim_bind_image(struct sim_asm *line, struct sim_inst *inst);

bool sim_bind_dpp(struct sim_asm *line, struct sim_inst *inst);
void sim_valu_pair(struct sim_inst *first, const struct sim_inst *second);

#endif
