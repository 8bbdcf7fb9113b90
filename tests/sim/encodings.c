/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: sim-encodings GPU
 *
 * Checks that the simulator ignores no bit of an instruction in silence. It decodes every opcode,
 * and then the same words with each clear bit set. That must change what the instruction is bound
 * to, or make it one that is reported.
 */

#include <stdio.h>
#include <stdlib.h>

#include "isa/sim_decode.h"
#include "isa/sim_disassemble.h"

#define VGPR(n)    (256 + (n))
#define SOURCES(n) ((VGPR(2) | VGPR(4) << 9 | VGPR(6) << 18) & BITFIELD_MASK(9 * (n)))

/* The formats of all generations, from "Microcode Formats" in the ISA manuals. Words that mean
 * nothing to this GPU are passed over.
 */
static const struct format {
   uint32_t words[SIM_MAX_INST_WORDS];
   unsigned opcode_shift, opcode_bits;
} formats[] = {
   {{0x80000804}, 23, 7},              /* SOP2 and SOPK */
   {{0xbe800004}, 8, 8},               /* SOP1 */
   {{0xbf000804}, 16, 7},              /* SOPC */
   {{0xbf800000}, 16, 7},              /* SOPP */
   {{0xc0020002}, 18, 8},              /* SMEM before GFX10 */
   {{0xf4000002}, 18, 8},              /* SMEM */
   {{0x7e000000 | VGPR(2)}, 9, 8},     /* VOP1 */
   {{0x7e0000f9, 0x00060602}, 9, 8},   /* with SDWA */
   {{0x7e0000fa, 0xff011102}, 9, 8},   /* with DPP */
   {{0x00000800 | VGPR(2)}, 25, 6},    /* VOP2 */
   {{0x000008f9, 0x06060602}, 25, 6},  /* with SDWA */
   {{0x000008fa, 0xff011102}, 25, 6},  /* with DPP */
   {{0x7c000800 | VGPR(2)}, 17, 8},    /* VOPC */
   {{0x7c0008f9, 0x06060002}, 17, 8},  /* with SDWA */
   {{0x7c0008fa, 0xff011102}, 17, 8},  /* with DPP */
   {{0xd0000000, SOURCES(1)}, 16, 11}, /* VOP3 */
   {{0xd0000000, SOURCES(2)}, 16, 11}, /* with two sources */
   {{0xd0000000, SOURCES(3)}, 16, 11}, /* with three */
   {{0xcc000000, SOURCES(2)}, 16, 9},  /* VOP3P and VINTERP */
   {{0xcc000000, SOURCES(3)}, 16, 9},  /* with three sources */
   {{0xc8000502, 0x00000707}, 17, 9},  /* VOPD */
   {{0xd8000000}, 17, 9},              /* DS */
   {{0xdc000000}, 14, 11},             /* FLAT, with its segment */
   {{0xdc000000, 0x007c0000}, 18, 7},  /* FLAT on GFX11, where it must name no SGPR */
   {{0xdc000000, 0x007d0000}, 18, 7},  /* the same on GFX10 */
   {{0xe0000000}, 18, 8},              /* MUBUF */
   {{0xf4000002}, 13, 6},              /* SMEM on GFX12 */
   {{0xec00007c}, 14, 12},             /* VFLAT, VSCRATCH and VGLOBAL */
   {{0xc400007c, 0x00800000}, 14, 8},  /* VBUFFER */
};

static bool
same_swizzle(const struct sim_swizzle *a, const struct sim_swizzle *b)
{
   if (!a || !b)
      return a == b;
   return !memcmp(a->from, b->from, sizeof(a->from)) && a->enabled == b->enabled &&
          a->fetch_inactive == b->fetch_inactive && a->zero_invalid == b->zero_invalid;
}

static bool
same_operand(const struct sim_operand *a, const struct sim_operand *b)
{
   return a->constant == b->constant && a->reg == b->reg && a->is_vgpr == b->is_vgpr &&
          a->type == b->type && a->shift == b->shift && a->bits == b->bits &&
          a->sign_extend == b->sign_extend && a->abs == b->abs && a->neg == b->neg;
}

static bool
same_binding(const struct sim_inst *a, const struct sim_inst *b)
{
   if (!a || !b)
      return a == b;

   for (unsigned i = 0; i < ARRAY_SIZE(a->src); i++) {
      if (!same_operand(&a->src[i], &b->src[i]))
         return false;
   }
   /* NOLINTBEGIN(bugprone-suspicious-memory-comparison): decoded instructions start as zeros. */
   return a->execute == b->execute && same_operand(&a->dst, &b->dst) &&
          !memcmp(&a->valu, &b->valu, MAX2(sizeof(a->valu), sizeof(a->access))) &&
          same_swizzle(a->swizzle, b->swizzle) && same_binding(a->second, b->second);
   /* NOLINTEND(bugprone-suspicious-memory-comparison) */
}

/* Branches, waits and the like read their constant as they run. */
static bool
reads_simm16(const struct sim_inst *inst, uint32_t word)
{
   const bool sopk = word >> 23 >= 0x160 && word >> 23 < 0x17d, sopp = word >> 23 == 0x17f;
   return sopk || sopp || strstr(inst->text, "permute") || sim_after(inst->text, "s_sendmsg_rtn") ||
          sim_after(inst->text, "s_set_gpr_idx_on");
}

static enum amd_gfx_level gfx_level;

/* What cannot change a result in a compute shader. */
static bool
is_harmless(const struct sim_inst *inst, const struct sim_inst *flipped, unsigned bit)
{
   static const struct {
      const char *mnemonic; /* its start */
      uint64_t bits;
   } fields[] = {
      /* The numbers of VGPRs that the instruction does not have. */
      {"buffer_", BITFIELD64_RANGE(32, 8)},
      {"flat_", BITFIELD64_RANGE(40, 8) | BITFIELD64_RANGE(56, 8)},
      {"global_", BITFIELD64_RANGE(40, 8) | BITFIELD64_RANGE(56, 8)},
      {"scratch_", BITFIELD64_RANGE(32, 16) | BITFIELD64_RANGE(56, 8)},
      {"v_cmpx", BITFIELD_RANGE(0, 8)},
      /* The scalar offset of an instruction that has no address. */
      {"s_dcache_", BITFIELD64_RANGE(57, 7)},
      {"s_gl1_inv", BITFIELD64_RANGE(57, 7)},
      /* op_sel_hi of an absent source, and op_sel of one that is taken whole. */
      {"v_pk_", BITFIELD_BIT(14)},
      {"v_fma_mix", BITFIELD_RANGE(11, 3)},
      {"v_mad_mix", BITFIELD_RANGE(11, 3)},
      /* A wait for exports. */
      {"v_interp", BITFIELD_RANGE(8, 3)},
   };

   for (unsigned i = 0; i < ARRAY_SIZE(fields); i++) {
      if (sim_after(inst->text, fields[i].mnemonic) && bit < 64 && fields[i].bits >> bit & 1)
         return true;
   }

   /* GFX12 has those numbers elsewhere. */
   if (gfx_level >= GFX12 && inst->size_B == 12 && !sim_after(inst->text, "v_") && bit >= 32 &&
       bit < 64 && (BITFIELD64_RANGE(32, 8) | BITFIELD64_RANGE(55, 8)) >> bit & 1)
      return true;

   /* SLC and TH are hints to the caches, and on a comparison CLAMP only raises an exception flag.
    */
   return strstr(flipped->text, " slc") ||
          (strstr(flipped->text, " th:") && !strstr(flipped->text, "RETURN")) ||
          (sim_after(inst->text, "v_cmp") && strstr(flipped->text, " clamp"));
}

static struct sim_decoder *decoder;
static unsigned wave_size, num_checked, num_ignored;

static const struct sim_inst *
decode(const uint32_t *words)
{
   return sim_decode(decoder, words, SIM_MAX_INST_WORDS, wave_size);
}

static void
check_opcode(const struct format *format, uint32_t opcode)
{
   const uint64_t opcode_field = ((UINT64_C(1) << format->opcode_bits) - 1) << format->opcode_shift;
   uint32_t words[SIM_MAX_INST_WORDS];

   memcpy(words, format->words, sizeof(words));
   words[0] |= opcode << format->opcode_shift;

   const struct sim_inst *inst = decode(words);
   if (!sim_is_known(inst))
      return;

   for (unsigned bit = reads_simm16(inst, words[0]) ? 16 : 0; bit < inst->size_B * 8u; bit++) {
      const uint32_t mask = BITFIELD_BIT(bit % 32);
      if (words[bit / 32] & mask || (bit < 32 && opcode_field & mask))
         continue;

      words[bit / 32] |= mask;
      const struct sim_inst *flipped = decode(words);
      words[bit / 32] &= ~mask;

      /* A bit may also turn one instruction that does nothing into another. */
      const bool same_mnemonic = !strncmp(inst->text, flipped->text, strcspn(inst->text, " "));
      num_checked++;
      if (same_mnemonic && same_binding(inst, flipped) && !is_harmless(inst, flipped, bit)) {
         printf("bit %u of \"%s\" is ignored: %s\n", bit, inst->text, flipped->text);
         num_ignored++;
      }
   }
}

int
main(int argc, char **argv)
{
   struct sim_chip chip;

   if (argc != 2 || !sim_chip_init(&chip, argv[1])) {
      fprintf(stderr, "usage: sim-encodings GPU\n");
      return EXIT_FAILURE;
   }

   decoder = sim_decoder_create(&chip);
   gfx_level = chip.gfx_level;
   wave_size = chip.gfx_level >= GFX10 ? 32 : 64;
   for (const struct format *format = formats; format < formats + ARRAY_SIZE(formats); format++) {
      for (uint32_t opcode = 0; opcode < 1u << format->opcode_bits; opcode++)
         check_opcode(format, opcode);
      sim_decoder_trim(decoder);
   }
   sim_decoder_destroy(decoder);

   printf("%u bits checked, %u ignored\n", num_checked, num_ignored);
   return num_ignored || !num_checked ? EXIT_FAILURE : EXIT_SUCCESS;
}
