/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Finds the kernel of a vector ALU instruction, and works out its operands and modifiers. */

#include <stdio.h>

#include "util/ralloc.h"

#include "sim_decode.h"
#include "sim_valu.h"

static const struct sim_valu_op *
find_in(const struct sim_valu_op *op, const char *name)
{
   for (; op->names; op++) {
      if (sim_name_in(name, op->names))
         return op;
   }
   return NULL;
}

static const struct sim_valu_op *
find_op(const struct sim_asm *line, const char *name)
{
   char renamed[32];

   /* The additions of GFX8 all write a carry, and GFX9 gave their names to ones that do not. */
   if (line->gfx_level == GFX8 &&
       sim_name_in(name, "add_u32 sub_u32 subrev_u32 addc_u32 subb_u32 subbrev_u32")) {
      snprintf(renamed, sizeof(renamed), "%.*s_co_u32", (int)strcspn(name, "_"), name);
      name = renamed;
   }

   const struct sim_valu_op *op = find_in(sim_valu_integer_ops, name);
   return op ? op : find_in(sim_valu_float_ops, name);
}

/* `name` is like "lt_f32" or "class_f64". */
static const struct sim_valu_op *
find_comparison(const char *name, struct sim_valu *valu)
{
   /* Indexed by the relations in which they hold. */
   static const char *const conditions[] = {
      "f", "lt",  "eq",  "le",  "gt",  "lg ne", "ge",  "o t",
      "u", "nge", "nlg", "ngt", "nle", "neq",   "nlt", "tru",
   };
   const size_t length = strcspn(name, "_");
   char condition[8];

   snprintf(condition, sizeof(condition), "%.*s", (int)length, name);
   for (unsigned i = 0; i < ARRAY_SIZE(conditions); i++) {
      if (sim_name_in(condition, conditions[i])) {
         /* GFX11 spells "tru" as "t" for floats too. */
         valu->relations = strcmp(condition, "t") ? i : 0xf;
         return find_in(sim_valu_compare_ops, name + length + 1);
      }
   }
   return find_in(sim_valu_compare_ops, name);
}

/* Returns false unless that uses up the operands. */
static bool
bind_operands(const struct sim_asm *line, const struct sim_valu_op *op, struct sim_inst *inst)
{
   struct sim_valu *valu = &inst->valu;
   unsigned next = 0;

   if (op->dst != SIM_NONE)
      inst->dst = sim_asm_destination(line, next++, op->dst);

   /* From GFX10, v_cmpx writes EXEC alone. A scalar comparison writes SCC. */
   valu->mask_dst = SIM_SINK;
   if (op->flags & SIM_MASK_OUT && inst->execute != sim_valu_execute_scalar &&
       !(valu->writes_exec && line->gfx_level >= GFX10))
      valu->mask_dst = sim_asm_destination(line, next++, SIM_U64).reg;

   for (unsigned i = 0; i < 3 && op->src[i] != SIM_NONE; i++) {
      const bool is_dst = i == 2 && op->flags & SIM_ACCUMULATE;
      inst->src[valu->num_srcs++] = sim_asm_source(line, is_dst ? 0 : next++, op->src[i]);
   }

   valu->mask_src = op->flags & SIM_MASK_IN ? SIM_VCC : SIM_ZERO;
   if (op->flags & SIM_MASK_IN && next < line->num_operands) {
      const struct sim_operand mask = sim_asm_source(line, next++, SIM_U64);
      valu->mask_src = mask.reg;
      if (mask.constant)
         return false;
   }
   return next == line->num_operands;
}

/* "BYTE_2", "WORD_1" or "DWORD" */
static void
select_field(struct sim_operand *operand, const char *selector)
{
   if (selector) {
      operand->bits = selector[0] == 'B' ? 8 : selector[0] == 'W' ? 16 : 32;
      operand->shift = operand->bits == 32 ? 0 : operand->bits * (selector[5] - '0');
   }
}

static void
bind_sdwa(struct sim_asm *line, struct sim_inst *inst)
{
   const char *rest = sim_asm_modifier(line, "dst_unused");

   select_field(&inst->src[0], sim_asm_modifier(line, "src0_sel"));
   select_field(&inst->src[1], sim_asm_modifier(line, "src1_sel"));
   select_field(&inst->dst, sim_asm_modifier(line, "dst_sel"));
   if (rest) {
      inst->valu.rest = !strcmp(rest, "UNUSED_PAD")    ? SIM_REST_ZERO
                        : !strcmp(rest, "UNUSED_SEXT") ? SIM_REST_SIGN
                                                       : SIM_REST_KEEP;
   }
}

static void
write_half(struct sim_inst *inst, bool high, enum sim_rest rest)
{
   inst->dst.bits = 16;
   inst->dst.shift = high ? 16 : 0;
   inst->valu.rest = rest;
}

static bool
is_half(enum sim_type type)
{
   return type != SIM_NONE && sim_type_bits(type) == 16;
}

/* op_sel has a bit for each source, and then one for the destination. Returns false if it picks a
 * half of an operand that has none.
 */
static bool
bind_halves(struct sim_asm *line, const struct sim_valu_op *op, struct sim_inst *inst)
{
   const char *list = sim_asm_modifier(line, "op_sel");
   const unsigned dst_bit = list ? strlen(list) / 2 - 1 : 0;
   const uint32_t op_sel = sim_asm_list(line, "op_sel", 1, 0);
   const bool high = op_sel >> dst_bit & 1;

   u_foreach_bit (i, op_sel & BITFIELD_MASK(dst_bit)) {
      if (!is_half(op->src[i]))
         return false;
      inst->src[i].shift = 16;
   }
   if (!is_half(op->dst))
      return !high;

   const bool keep =
      line->gfx_level >= GFX10 || high || (line->gfx_level == GFX9 && op->flags & SIM_KEEPS_HIGH);
   write_half(inst, high, keep ? SIM_REST_KEEP : SIM_REST_ZERO);
   if (op->flags & SIM_ACCUMULATE) {
      if (inst->src[2].shift && !high)
         return false;
      inst->src[2].shift = inst->dst.shift;
   }
   return true;
}

/* "Inline Constants with Packed Math" in the RDNA 3 manual. A bfloat16 is the top of a float. */
static void
repeat_constants(const struct sim_asm *line, struct sim_inst *inst)
{
   const bool brain = strstr(line->mnemonic, "bf16");

   for (unsigned i = 0; i < inst->valu.num_srcs && 1 + i < line->num_operands; i++) {
      const enum sim_asm_kind kind = line->operands[1 + i].kind;
      if (kind != SIM_ASM_INLINE_INT && kind != SIM_ASM_INLINE_FLOAT)
         continue;

      const uint16_t half = brain && kind == SIM_ASM_INLINE_FLOAT
                               ? sim_asm_source(line, 1 + i, SIM_F32).constant >> 16
                               : sim_asm_source(line, 1 + i, SIM_F16).constant;
      if (inst->src[i].type != SIM_F32)
         inst->src[i].constant = half * 0x10001u;
   }
}

/* v_mad_mix and v_fma_mix take each source as a float, or as one half of its register. */
static void
bind_mix(struct sim_asm *line, struct sim_inst *inst)
{
   const uint32_t high = sim_asm_list(line, "op_sel", 1, 0);

   u_foreach_bit (i, sim_asm_list(line, "op_sel_hi", 1, 0)) {
      inst->src[i] = sim_asm_source(line, 1 + i, SIM_F16);
      inst->src[i].shift = high >> i & 1 ? 16 : 0;
   }
   if (inst->dst.type == SIM_F16)
      write_half(inst, strstr(line->mnemonic, "mixhi"), SIM_REST_KEEP);
}

/* Returns false if an integer is negated, which the manuals define for floats only. */
static bool
bind_packed_half(struct sim_asm *line, const struct sim_valu_op *op, struct sim_inst *inst,
                 bool high)
{
   const uint32_t select = sim_asm_list(line, high ? "op_sel_hi" : "op_sel", 1, high ? 0x7 : 0);
   const uint32_t negate = sim_asm_list(line, high ? "neg_hi" : "neg_lo", 1, 0);

   for (unsigned i = 0; i < inst->valu.num_srcs; i++) {
      inst->src[i].shift = select >> i & 1 ? 16 : 0;
      inst->src[i].neg |= negate >> i & 1;
   }
   write_half(inst, high, SIM_REST_KEEP);
   return !negate || op->dst == SIM_F16;
}

static bool
bind_output_modifiers(struct sim_asm *line, const struct sim_valu_op *op, struct sim_valu *valu)
{
   const bool is_float = op->dst == SIM_F16 || op->dst == SIM_F32 || op->dst == SIM_F64;

   valu->output_scale = sim_asm_modifier(line, "div") ? 0.5f : sim_asm_number(line, "mul", 0);
   valu->clamp = sim_asm_modifier(line, "clamp") && op->dst != SIM_NONE;
   if (valu->clamp && op->saturating)
      valu->kernel = op->saturating;

   if (valu->output_scale != 0 && !is_float)
      return false;
   return !valu->clamp || is_float || op->saturating || sim_type_bits(op->dst) == 16;
}

static void
note_conversions(struct sim_inst *inst)
{
   for (unsigned i = 0; i < inst->valu.num_srcs; i++) {
      struct sim_operand *src = &inst->src[i];
      src->converts = src->abs || src->neg || src->shift || src->bits % 32 != 0 ||
                      sim_type_bits(src->type) == 16;
   }
   inst->valu.converts_dst = inst->dst.bits || inst->valu.clamp || inst->valu.output_scale != 0;
}

bool
sim_bind_valu(struct sim_asm *line, struct sim_inst *inst)
{
   struct sim_valu *valu = &inst->valu;
   const char *mnemonic = line->mnemonic + (sim_after(line->mnemonic, "v_s_") ? strlen("v_") : 0);
   const bool scalar =
      sim_after(mnemonic, "s_") && (strstr(mnemonic, "_f32") || strstr(mnemonic, "_f16"));
   const char *name = sim_after(mnemonic, scalar ? "s_" : "v_");
   if (!name)
      return false;

   const char *packed = sim_after(name, "pk_"), *dual = sim_after(name, "dual_");
   const bool compares = sim_after(name, "cmp");
   const struct sim_valu_op *op = compares ? find_comparison(strchr(name, '_') + 1, valu)
                                           : find_op(line, packed ? packed
                                                           : dual ? dual
                                                                  : name);
   if (!op)
      return false;

   inst->execute = scalar ? sim_valu_execute_scalar : sim_valu_execute;
   valu->kernel = op->kernel;
   valu->writes_exec = sim_after(name, "cmpx");
   valu->reverse = op->flags & SIM_REVERSE;
   valu->always_flush = op->flags & SIM_FLUSHES ? BITFIELD_BIT(SIM_F32) : 0;
   valu->never_flush = op->flags & SIM_NO_FLUSH ? UINT16_MAX : 0;
   if (!bind_operands(line, op, inst) || !bind_output_modifiers(line, op, valu) ||
       !sim_bind_dpp(line, inst))
      return false;

   if (packed) {
      struct sim_inst *high = sim_check_alloc(ralloc(inst, struct sim_inst));
      *high = *inst;

      /* DPP does not work with packed operations on GFX11 (ACO's README-ISA.md). */
      if (!bind_packed_half(line, op, inst, false) || !bind_packed_half(line, op, high, true) ||
          (inst->swizzle && line->gfx_level >= GFX11))
         return false;
      note_conversions(high);
      sim_valu_pair(inst, high);
   } else if (strstr(name, "_mix")) {
      bind_mix(line, inst);
   } else if (strstr(name, "_iu")) {
      /* These dot products take the signedness of their sources from neg_lo. */
      valu->relations = sim_asm_list(line, "neg_lo", 1, 0);
   } else if (!strstr(name, "dot") || is_half(op->dst)) {
      if (!bind_halves(line, op, inst))
         return false;
      bind_sdwa(line, inst);
   }

   /* An SGPR has no halves ("Pseudo-scalar Transcendental ALU ops" in the RDNA 4 manual). */
   if (scalar && (inst->dst.shift || inst->src[0].shift || inst->src[0].is_vgpr))
      return false;

   if (op->flags & SIM_REPEATS)
      repeat_constants(line, inst);
   if (sim_asm_is(line, "s_cvt_hi_f32_f16"))
      inst->src[0].shift = 16;

   /* An interpolation can wait for exports and parameter loads, of which there are none. */
   sim_asm_modifier(line, "wait_exp");
   note_conversions(inst);
   return true;
}
