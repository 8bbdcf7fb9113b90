/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Turns instruction words into a struct sim_inst, and remembers the result. */

#include "sim_decode.h"

#include "util/hash_table.h"
#include "util/ralloc.h"

#include "sim_disassemble.h"
#include "sim_wait.h"

/* Beyond this many instructions the decoder forgets them all, between two jobs. */
#define MAX_REMEMBERED 100000

struct key {
   uint32_t wave_size;
   uint32_t num_words;
   uint32_t words[SIM_MAX_INST_WORDS];
};

struct sim_decoder {
   const struct sim_chip *chip;
   struct sim_disassembler *disassemblers[2]; /* for wave32 and wave64 */
   struct hash_table *known;                  /* owns the keys and the instructions */
};

DERIVE_HASH_TABLE(key);

struct sim_decoder *
sim_decoder_create(const struct sim_chip *chip)
{
   struct sim_decoder *decoder = sim_check_alloc(rzalloc(NULL, struct sim_decoder));
   decoder->chip = chip;
   decoder->known = sim_check_alloc(key_table_create(decoder));
   return decoder;
}

void
sim_decoder_destroy(struct sim_decoder *decoder)
{
   ralloc_free(decoder);
}

void
sim_decoder_trim(struct sim_decoder *decoder)
{
   if (decoder->known->entries > MAX_REMEMBERED) {
      ralloc_free(decoder->known);
      decoder->known = sim_check_alloc(key_table_create(decoder));
   }
}

/* Only a trap handler can write these registers, and only GFX12 gives a shader anything in them. */
static bool
misuses_trap_register(const struct sim_asm *line, unsigned index)
{
   const struct sim_asm_operand *operand = &line->operands[index];
   const bool is_source = index > 0 || sim_after(line->mnemonic, "s_cmp") ||
                          sim_after(line->mnemonic, "s_bitcmp") ||
                          sim_after(line->mnemonic, "v_cmpx");

   return operand->kind == SIM_ASM_SGPR && operand->reg >= SIM_TTMP && operand->reg < SIM_SCC &&
          (line->gfx_level < GFX12 || !is_source);
}

static bool
bind(const struct sim_chip *chip, char *text, unsigned wave_size, struct sim_inst *inst)
{
   static bool (*const units[])(struct sim_asm *line, struct sim_inst *inst) = {
      sim_bind_wait, sim_bind_cross_lane, sim_bind_valu, sim_bind_control, sim_bind_smem,
      sim_bind_salu, sim_bind_lds,        sim_bind_flat, sim_bind_buffer,  sim_bind_image,
   };
   struct sim_asm line = {.gfx_level = chip->gfx_level, .wave_size = wave_size};

   if (!sim_parse(text, &line))
      return false;

   for (unsigned i = 0; i < line.num_operands; i++) {
      const struct sim_asm_operand *operand = &line.operands[i];
      if (operand->kind == SIM_ASM_VGPR)
         inst->num_vgprs = MAX2(inst->num_vgprs, operand->reg + operand->num_regs);
      if (misuses_trap_register(&line, i))
         return false;
   }

   for (unsigned i = 0; i < ARRAY_SIZE(units); i++) {
      if (units[i](&line, inst)) {
         sim_bind_registers(&line, inst);
         return line.modifiers_taken == BITFIELD_MASK(line.num_modifiers);
      }
   }
   return false;
}

/* From GFX11, two vector instructions can issue as one. */
static bool
bind_line(const struct sim_chip *chip, char *text, unsigned wave_size, struct sim_inst *inst)
{
   char *separator = strstr(text, " :: ");
   if (!separator)
      return bind(chip, text, wave_size, inst);

   struct sim_inst *second = sim_check_alloc(rzalloc(inst, struct sim_inst));
   *separator = '\0';
   if (!bind(chip, text, wave_size, inst) || !bind(chip, separator + 4, wave_size, second))
      return false;
   sim_valu_pair(inst, second);
   return true;
}

static void
execute_unknown(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_fault("unknown instruction %.*s", (int)strcspn(inst->text, " "), inst->text);
}

static void
execute_half_known(struct sim_wave *wave, const struct sim_inst *inst)
{
   sim_fault("bit %u of the instruction is set, and its meaning is unknown", inst->simm16);
}

bool
sim_is_known(const struct sim_inst *inst)
{
   return inst->execute != execute_unknown && inst->execute != execute_half_known;
}

static const struct sim_inst *
disassemble(struct sim_decoder *decoder, struct key key)
{
   struct sim_disassembler **disassembler = &decoder->disassemblers[key.wave_size == 64];
   if (!*disassembler)
      *disassembler = sim_disassembler_create(decoder, decoder->chip, key.wave_size);

   struct sim_disassembly line = sim_disassemble(*disassembler, key.words, key.num_words);
   struct sim_inst *inst = sim_check_alloc(rzalloc(decoder->known, struct sim_inst));

   inst->simm16 = key.words[0];
   inst->size_B = line.size_B;
   if (!inst->size_B) {
      inst->text = ralloc_asprintf(inst, "0x%08x (not an instruction)", key.words[0]);
      inst->execute = execute_unknown;
      return inst;
   }

   inst->text = ralloc_strdup(inst, line.text);
   if (!bind_line(decoder->chip, line.text, key.wave_size, inst)) {
      inst->execute = execute_unknown;
   } else if (line.hidden_bit >= 0) {
      inst->execute = execute_half_known;
      inst->simm16 = line.hidden_bit;
   }

   struct key *kept = sim_check_alloc(rzalloc(inst, struct key));
   kept->wave_size = key.wave_size;
   kept->num_words = inst->size_B / 4;
   memcpy(kept->words, key.words, inst->size_B);
   _mesa_hash_table_insert(decoder->known, kept, inst);
   return inst;
}

const struct sim_inst *
sim_decode(struct sim_decoder *decoder, const uint32_t *words, unsigned num_words,
           unsigned wave_size)
{
   struct key key = {.wave_size = wave_size};

   /* No instruction is the start of a longer one. */
   while (key.num_words < MIN2(num_words, SIM_MAX_INST_WORDS)) {
      key.words[key.num_words] = words[key.num_words];
      key.num_words++;

      const struct hash_entry *entry = _mesa_hash_table_search(decoder->known, &key);
      if (entry)
         return entry->data;
   }
   return disassemble(decoder, key);
}
