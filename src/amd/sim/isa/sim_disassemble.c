/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* LLVM disassembles, but its text leaves some fields out, and it refuses some values that it never
 * generates itself. This file takes those fields out of the words before LLVM sees them, and
 * writes them into the text afterwards. Then it checks that no other bit has gone missing.
 *
 * The fields are those of "Microcode Formats" in the ISA manuals.
 */

#include "sim_disassemble.h"

#include <ctype.h>
#include <llvm-c/Disassembler.h>
#include <llvm-c/Target.h>
#include <stdio.h>

#include "c11/threads.h"
#include "util/hash_table.h"
#include "util/ralloc.h"

#include "sim_decode.h"

/* Values of a source field. */
#define SRC_DPP8    0xe9
#define SRC_DPP8_FI 0xea
#define SRC_SDWA    0xf9
#define SRC_DPP16   0xfa
#define SRC_VGPR    0x100

#define ENCODING_VIMAGE  0x34
#define ENCODING_VSAMPLE 0x39

#define VOP1_MOV_B16  0x1c
#define VOP1_SWAP_B16 0x66

/* The bits of the op_sel field, which picks the upper halves of 16-bit operands. */
#define OP_SEL_SHIFT 11
#define OP_SEL_MASK  0xf
#define OP_SEL_DST   0x8

/* LLVM prints this literal in full, whatever the type of the operand. */
#define MARKER      0x7001
#define MARKER_TEXT "0x7001"

struct sim_disassembler {
   LLVMDisasmContextRef llvm;
   enum amd_gfx_level gfx_level;
   /* For each form of instruction, the bits that are known to show in its text. */
   struct hash_table *shown;
};

struct encoding {
   uint32_t words[SIM_MAX_INST_WORDS];
   unsigned num_words;
};

enum format {
   VOP1,
   VOP2,
   VOPC,
   VOP3,
   VOP3P,
   OTHER,
};

static void
init_llvm(void)
{
   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUDisassembler();
}

static void
dispose(void *disassembler)
{
   LLVMDisasmDispose(((struct sim_disassembler *)disassembler)->llvm);
}

struct sim_disassembler *
sim_disassembler_create(void *parent, const struct sim_chip *chip, unsigned wave_size)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, init_llvm);

   struct sim_disassembler *dis = sim_check_alloc(rzalloc(parent, struct sim_disassembler));
   dis->gfx_level = chip->gfx_level;
   dis->shown = sim_check_alloc(_mesa_string_hash_table_create(dis));

   /* LLVM knows every form of v_mov_b16 only if it takes the halves of VGPRs for registers. It
    * reads all the bytes that ask_llvm() gives it only if the chip has the long NSA encoding.
    */
   char features[64];
   snprintf(features, sizeof(features), "+wavefrontsize%u,+nsa-encoding%s", wave_size,
            chip->gfx_level >= GFX11 ? ",+real-true16" : "");

   dis->llvm = sim_check_alloc(LLVMCreateDisasmCPUFeatures(
      "amdgcn-mesa-mesa3d", chip->llvm_processor, features, NULL, 0, NULL, NULL));
   ralloc_set_destructor(dis, dispose);
   return dis;
}

static struct sim_disassembly
ask_llvm(const struct sim_disassembler *dis, struct encoding code)
{
   struct sim_disassembly line;

   /* LLVM 21 crashes if the bytes end where a literal is due, so it gets a word to spare. */
   uint32_t padded[SIM_MAX_INST_WORDS + 1] = {0};
   memcpy(padded, code.words, code.num_words * sizeof(uint32_t));

   line.hidden_bit = -1;
   line.size_B = LLVMDisasmInstruction(dis->llvm, (uint8_t *)padded, sizeof(padded), 0, line.text,
                                       sizeof(line.text));

   /* Before GFX10, no literal follows an instruction of two words. */
   if (line.size_B > MIN2(code.num_words, dis->gfx_level >= GFX10 ? SIM_MAX_INST_WORDS : 2) * 4)
      line.size_B = 0;
   if (!line.size_B)
      line.text[0] = '\0';

   const char *start = line.text + strspn(line.text, " \t");
   memmove(line.text, start, strlen(start) + 1);
   return line;
}

static enum format
format_of(const struct sim_disassembler *dis, uint32_t word)
{
   if (word >> 31 == 0)
      return word >> 25 == 0x3f ? VOP1 : word >> 25 == 0x3e ? VOPC : VOP2;
   if (dis->gfx_level >= GFX10)
      return word >> 26 == 0x35 ? VOP3 : word >> 24 == 0xcc ? VOP3P : OTHER;
   return word >> 23 == 0x1a7 ? VOP3P : word >> 26 == 0x34 ? VOP3 : OTHER;
}

/* Whether the first source says that a word of DPP or SDWA controls follows the instruction. */
static bool
has_control_word(enum format format, struct encoding code)
{
   const unsigned src0 = code.words[format >= VOP3] & 0x1ff;
   return src0 == SRC_DPP8 || src0 == SRC_DPP8_FI || src0 == SRC_SDWA || src0 == SRC_DPP16;
}

/* LLVM 19 crashes on the reserved values of SDWA's selectors. */
static bool
has_reserved_sdwa(enum format format, struct encoding code)
{
   const uint32_t controls = code.words[1];

   if (format > VOPC || (code.words[0] & 0x1ff) != SRC_SDWA)
      return false;
   return (controls >> 16 & 7) == 7 || (controls >> 24 & 7) == 7 ||
          (format != VOPC && ((controls >> 8 & 7) == 7 || (controls >> 11 & 3) == 3));
}

/* From GFX10. LLVM 19 prints op_sel for only some of the instructions that have it. */
static unsigned
take_op_sel(const struct sim_disassembler *dis, struct encoding *code)
{
   const unsigned op_sel = code->words[0] >> OP_SEL_SHIFT & OP_SEL_MASK;
   struct encoding plain = *code;
   if (!op_sel)
      return 0;

   plain.words[0] &= ~(OP_SEL_MASK << OP_SEL_SHIFT);
   const struct sim_disassembly line = ask_llvm(dis, plain);

   /* These have a scalar destination in the place of op_sel. */
   if (strstr(line.text, "_co_") || sim_after(line.text, "v_div_scale") ||
       sim_after(line.text, "v_mad_u64") || sim_after(line.text, "v_mad_i64"))
      return 0;

   /* Before GFX11, an instruction that also has a 32-bit encoding has no op_sel. */
   if (dis->gfx_level < GFX11 && strstr(line.text, "_e64"))
      return 0;

   *code = plain;
   return op_sel;
}

/* In the 32-bit encodings of GFX11, the top bit of a 16-bit VGPR's number picks the upper half
 * ("16-bit Math and VGPRs" in the RDNA 3 manual). Returns the same choice as an op_sel field.
 */
static unsigned
take_high_halves(const struct sim_disassembler *dis, enum format format, struct encoding *code)
{
   const bool dpp = has_control_word(format, *code);
   const uint32_t src0_bit = dpp || code->words[0] & SRC_VGPR ? code->words[dpp] & 1 << 7 : 0;
   const uint32_t src1_bit = format != VOP1 ? code->words[0] & 1 << 16 : 0;
   const uint32_t dst_bit = format != VOPC ? code->words[0] & 1 << 24 : 0;
   if (!(src0_bit | src1_bit | dst_bit))
      return 0;

   struct encoding low = *code;
   low.words[dpp] &= ~src0_bit;
   low.words[0] &= ~(src1_bit | dst_bit);

   /* A mnemonic ends with the type of its sources, after that of its result if they differ. */
   struct sim_disassembly line = ask_llvm(dis, low);
   const char *name = sim_cut_mnemonic(&(char *){line.text});
   const char *narrow = name ? strstr(name, "16") : NULL;
   if (!narrow || strstr(name, "dot"))
      return 0;

   const bool packs = strstr(name, "pk_");
   unsigned op_sel = 0;

   if (!packs && !strcmp(name + strlen(name) - 2, "16")) {
      code->words[dpp] &= ~src0_bit;
      code->words[0] &= ~src1_bit;
      op_sel |= src0_bit >> 7 | src1_bit >> 16 << (sim_after(name, "v_fmamk") ? 2 : 1);
   }
   if (dst_bit && (packs ? !!sim_after(name, "v_sat_pk") : !strstr(name, "32_"))) {
      code->words[0] &= ~dst_bit;
      op_sel |= OP_SEL_DST;
   }
   return op_sel;
}

/* Replaces each `from` in the line. */
static void
replace(struct sim_disassembly *line, const char *from, const char *to)
{
   for (char *at = line->text; (at = strstr(at, from)); at += strnlen(at, strlen(to))) {
      char rest[sizeof(line->text)];
      snprintf(rest, sizeof(rest), "%s", at + strlen(from));
      snprintf(at, line->text + sizeof(line->text) - at, "%s%s", to, rest);
   }
}

/* On GFX12 the third word of an image instruction names four VGPRs, of which it uses some. */
static bool
has_address_word(const struct sim_disassembler *dis, uint32_t word)
{
   return dis->gfx_level >= GFX12 &&
          (word >> 26 == ENCODING_VIMAGE || word >> 26 == ENCODING_VSAMPLE);
}

/* The text has v1 for each address, between the data and the descriptor. */
static void
restore_addresses(struct sim_disassembly *line, uint32_t word)
{
   const struct sim_disassembly marked = *line;
   const char *list = strstr(marked.text, ", "), *end = strstr(marked.text, ", s[");
   char *out = line->text;

   for (const char *at = marked.text; *at && out + sizeof("255") < line->text + sizeof(line->text);
        at++) {
      if (at > list && at < end && at[-1] == 'v' && at[0] == '1') {
         out += snprintf(out, sizeof("255"), "%u", word & 0xff);
         word >>= 8;
      } else {
         *out++ = *at;
      }
   }
   *out = '\0';
}

/* The bits that may be set although the text does not show them. */
static uint64_t
bits_of_no_account(enum amd_gfx_level gfx_level, enum format format, const char *text)
{
   /* The top of the first word names the format. */
   uint64_t bits = BITFIELD_RANGE(26, 6);

   /* The counts of a wait are read from the word itself, and the other two are only hints. */
   if (sim_after(text, "s_waitcnt") || sim_after(text, "s_wait_alu") ||
       sim_after(text, "s_delay_alu"))
      bits |= UINT16_MAX;

   /* op_sel_hi leaves a source as it is when it is set, and compilers set it for absent ones. */
   if (format == VOP3P)
      bits |= BITFIELD_BIT(14) | BITFIELD64_RANGE(59, 2);

   /* Assemblers leave any number in a field that the instruction does not use. */
   if (sim_after(text, "buffer_")) {
      /* On GFX12 that is FORMAT, which only typed instructions have, and before it is VADDR. */
      bits |= gfx_level >= GFX12 ? BITFIELD64_RANGE(55, 7) : BITFIELD64_RANGE(32, 8);
   }
   if (sim_after(text, "flat_") || sim_after(text, "global_") || sim_after(text, "scratch_")) {
      /* VDST and the data, and before GFX12 the address too. */
      bits |= gfx_level >= GFX12 ? BITFIELD64_RANGE(32, 8) | BITFIELD64_RANGE(55, 8)
                                 : BITFIELD64_RANGE(32, 16) | BITFIELD64_RANGE(56, 8);
   }
   if (sim_after(text, "s_gl1_inv") || sim_after(text, "s_dcache_"))
      bits |= BITFIELD64_RANGE(57, 7); /* SOFFSET */
   if (format == VOP3 && sim_after(text, "v_cmpx"))
      bits |= BITFIELD_RANGE(0, 8); /* VDST */
   return bits;
}

/* The bits that are known to show in instructions that differ from this one only in numbers. */
static uint32_t *
shown_bits(struct sim_disassembler *dis, const char *text)
{
   char form[sizeof(((struct sim_disassembly *)NULL)->text)], *end = form;
   const char *operands = text + strcspn(text, " ");

   for (; *text; text++) {
      if (text < operands || !isxdigit(*text))
         *end++ = *text;
   }
   *end = '\0';

   const struct hash_entry *entry = _mesa_hash_table_search(dis->shown, form);
   if (entry)
      return entry->data;

   uint32_t *shown = sim_check_alloc(rzalloc_array(dis, uint32_t, SIM_MAX_INST_WORDS));
   _mesa_hash_table_insert(dis->shown, sim_check_alloc(ralloc_strdup(dis, form)), shown);
   return shown;
}

/* A bit is hidden if the text is the same without it. */
static int
find_hidden_bit(struct sim_disassembler *dis, enum format format, struct encoding code,
                const char *text)
{
   const uint64_t exempt = bits_of_no_account(dis->gfx_level, format, text);
   uint32_t *shown = shown_bits(dis, text);

   for (unsigned i = 0; i < code.num_words - has_address_word(dis, code.words[0]); i++) {
      u_foreach_bit (bit, code.words[i] & ~shown[i] & ~(i < 2 ? exempt >> i * 32 : 0)) {
         struct encoding cleared = code;
         cleared.words[i] &= ~BITFIELD_BIT(bit);
         if (!strcmp(ask_llvm(dis, cleared).text, text))
            return i * 32 + bit;
         shown[i] |= BITFIELD_BIT(bit);
      }
   }
   return -1;
}

struct sim_disassembly
sim_disassemble(struct sim_disassembler *dis, const uint32_t *words, unsigned num_words)
{
   const enum format format = format_of(dis, words[0]);
   struct encoding code = {.num_words = num_words};
   unsigned op_sel = 0;

   memcpy(code.words, words, num_words * 4);
   if (has_reserved_sdwa(format, code))
      return (struct sim_disassembly){.hidden_bit = -1};

   /* LLVM 19 lacks v_swap_b16, which ACO uses. Its operands are those of v_mov_b16. */
   const bool swaps_halves =
      dis->gfx_level >= GFX11 && format == VOP1 && (words[0] >> 9 & 0xff) == VOP1_SWAP_B16;
   if (swaps_halves)
      code.words[0] ^= (VOP1_SWAP_B16 ^ VOP1_MOV_B16) << 9;

   /* LLVM 19 takes a v0 at the end of the addresses for an unused field, and then misreads the
    * instruction. So it is shown v1 in as many fields as it accepts for the opcode.
    */
   if (has_address_word(dis, words[0])) {
      code.words[2] = 0x01010101;
      while (code.words[2] > 1 && !ask_llvm(dis, code).size_B)
         code.words[2] >>= 8;
   }

   if (dis->gfx_level >= GFX10 && format == VOP3)
      op_sel = take_op_sel(dis, &code);
   else if (dis->gfx_level >= GFX11 && format <= VOPC)
      op_sel = take_high_halves(dis, format, &code);

   struct sim_disassembly line = ask_llvm(dis, code);
   if (!line.size_B)
      return line;
   code.num_words = line.size_B / 4;

   /* LLVM cuts a literal to 16 bits where it takes the operand for a half, but op_sel can reach
    * the upper bits, and v_fma_mix can use all 32.
    */
   const bool has_literal = format != OTHER && code.num_words > (format >= VOP3 ? 2 : 1) &&
                            !has_control_word(format, code);
   if (has_literal) {
      code.words[code.num_words - 1] = MARKER;
      line = ask_llvm(dis, code);
   }
   line.hidden_bit = find_hidden_bit(dis, format, code, line.text);

   if (has_literal) {
      char literal[16];
      snprintf(literal, sizeof(literal), "0x%x", words[code.num_words - 1]);
      replace(&line, MARKER_TEXT, literal);
   }
   if (has_address_word(dis, words[0]))
      restore_addresses(&line, words[2]);
   if (swaps_halves)
      replace(&line, "v_mov", "v_swap");
   if (op_sel) {
      const size_t length = strlen(line.text);
      snprintf(line.text + length, sizeof(line.text) - length, " op_sel:[%u,%u,%u,%u]", op_sel & 1,
               op_sel >> 1 & 1, op_sel >> 2 & 1, op_sel >> 3);
   }

   /* LLVM 21 does not print op_sel_hi for dot products of bytes and nibbles, which do have it
    * ("Inline Constants with Packed Math" in the RDNA 3.5 manual).
    */
   const unsigned op_sel_hi = (code.words[1] >> 27 & 3) | (code.words[0] >> 12 & 4);
   if (format == VOP3P && op_sel_hi != 7 && sim_after(line.text, "v_dot") &&
       !strstr(line.text, "op_sel_hi")) {
      const size_t length = strlen(line.text);
      snprintf(line.text + length, sizeof(line.text) - length, " op_sel_hi:[%u,%u,%u]",
               op_sel_hi & 1, op_sel_hi >> 1 & 1, op_sel_hi >> 2);
   }

   /* The manual lets an interpolation read an SGPR, which LLVM prints with a complaint. */
   if (sim_after(line.text, "v_interp"))
      replace(&line, "/*Invalid register, operand has 'VGPR_32' register class*/", "");
   return line;
}
