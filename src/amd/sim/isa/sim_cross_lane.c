/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Instructions that move data between lanes or registers, and the DPP modifiers. */

#include "util/ralloc.h"

#include "sim_valu.h"
#include "sim_wait.h"

uint64_t
sim_swizzle_lanes(const struct sim_swizzle *swizzle, uint64_t exec, const uint32_t *src,
                  uint32_t *dst)
{
   const uint64_t readable = swizzle->fetch_inactive ? UINT64_MAX : exec;
   uint64_t written = exec & swizzle->enabled;

   sim_foreach_lane (lane, written) {
      const int8_t from = swizzle->from[lane];
      const bool valid = from >= 0 && readable >> from & 1;

      dst[lane] = valid ? src[from] : 0;
      if (!valid && !swizzle->zero_invalid)
         written &= ~BITFIELD64_BIT(lane);
   }
   return written;
}

static void
move_swizzled(struct sim_wave *wave, const struct sim_swizzle *swizzle, unsigned dst, unsigned src)
{
   uint32_t values[SIM_MAX_LANES];

   sim_foreach_lane (lane, sim_swizzle_lanes(swizzle, sim_exec(wave), wave->vgprs[src], values))
      wave->vgprs[dst][lane] = values[lane];
}

enum dpp_control {
   QUAD_PERM,
   DPP8,
   ROW_SHL,
   ROW_SHR,
   ROW_ROR,
   ROW_MIRROR,
   ROW_HALF_MIRROR,
   ROW_BCAST,
   ROW_SHARE,
   ROW_XMASK,
   WAVE_SHL,
   WAVE_ROL,
   WAVE_SHR,
   WAVE_ROR,
   NUM_DPP_CONTROLS,
};

/* A row is 16 lanes. */
static int
dpp_source_lane(enum dpp_control control, int n, int lane)
{
   const int row = lane & ~15, column = lane & 15;

   switch (control) {
   case QUAD_PERM:
      return (lane & ~3) | (n >> lane % 4 * 3 & 3);
   case DPP8:
      return (lane & ~7) | (n >> lane % 8 * 3 & 7);
   case ROW_SHL:
      return column + n < 16 ? lane + n : -1;
   case ROW_SHR:
      return column >= n ? lane - n : -1;
   case ROW_ROR:
      return row | ((column - n) & 15);
   case ROW_MIRROR:
      return lane ^ 15;
   case ROW_HALF_MIRROR:
      return lane ^ 7;
   case ROW_BCAST:
      return (lane & ~n) - 1;
   case ROW_SHARE:
      return row | n;
   case ROW_XMASK:
      return lane ^ n;
   case WAVE_SHL:
      return lane < 63 ? lane + 1 : -1;
   case WAVE_ROL:
      return (lane + 1) & 63;
   case WAVE_SHR:
      return lane - 1;
   default:
      return (lane - 1) & 63;
   }
}

/* Gives the instruction a swizzle, if it has DPP modifiers. */
bool
sim_bind_dpp(struct sim_asm *line, struct sim_inst *inst)
{
   static const char *const names[NUM_DPP_CONTROLS] = {
      "quad_perm",       "dpp8",      "row_shl",   "row_shr",   "row_ror",  "row_mirror",
      "row_half_mirror", "row_bcast", "row_share", "row_xmask", "wave_shl", "wave_rol",
      "wave_shr",        "wave_ror",
   };
   enum dpp_control control = QUAD_PERM;

   while (!sim_asm_modifier(line, names[control])) {
      if (++control == NUM_DPP_CONTROLS)
         return true;
   }

   const int n = control <= DPP8 ? sim_asm_list(line, names[control], 3, 0)
                                 : sim_asm_number(line, names[control], 0);
   const unsigned rows = sim_asm_number(line, "row_mask", 0xf);
   const unsigned banks = sim_asm_number(line, "bank_mask", 0xf);
   struct sim_swizzle *swizzle = sim_check_alloc(rzalloc(inst, struct sim_swizzle));

   swizzle->fetch_inactive = sim_asm_number(line, "fi", 0);
   swizzle->zero_invalid = sim_asm_modifier(line, "bound_ctrl") || control == DPP8;
   for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++) {
      swizzle->from[lane] = dpp_source_lane(control, n, lane);
      swizzle->enabled |= (uint64_t)(rows >> lane / 16 & banks >> lane / 4 % 4 & 1) << lane;
   }
   inst->swizzle = swizzle;
   return inst->src[0].is_vgpr;
}

static void
read_lane(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->sgprs[inst->dst.reg] = wave->vgprs[inst->src[0].reg][sim_picked_lane(wave, inst)];
}

static void
read_first_lane(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t exec = sim_exec(wave);
   wave->sgprs[inst->dst.reg] = wave->vgprs[inst->src[0].reg][exec ? __builtin_ctzll(exec) : 0];
}

static void
write_lane(struct sim_wave *wave, const struct sim_inst *inst)
{
   wave->vgprs[inst->dst.reg][sim_picked_lane(wave, inst)] = sim_read32(wave, &inst->src[0]);
}

static void
swap(struct sim_wave *wave, const struct sim_inst *inst)
{
   uint32_t *a = wave->vgprs[inst->dst.reg], *b = wave->vgprs[inst->src[0].reg];
   const unsigned a_shift = inst->dst.shift, b_shift = inst->src[0].shift;
   const uint32_t field = inst->dst.bits ? UINT16_MAX : UINT32_MAX;

   sim_foreach_lane (lane, sim_exec(wave)) {
      const uint32_t difference = (a[lane] >> a_shift ^ b[lane] >> b_shift) & field;
      a[lane] ^= difference << a_shift;
      b[lane] ^= difference << b_shift;
   }
}

/* Adds M0 to the numbers of the VGPRs. Out of range, a source reads v0 and a result is dropped. */
static void
move_relative(struct sim_wave *wave, const struct sim_inst *inst, bool index_src, bool index_dst)
{
   const struct sim_operand *operand = &inst->src[0];
   const uint64_t m0 = wave->sgprs[SIM_M0];
   const uint64_t src = operand->reg + index_src * m0, dst = inst->dst.reg + index_dst * m0;

   if (dst >= wave->num_vgprs)
      return;
   sim_foreach_lane (lane, sim_exec(wave)) {
      wave->vgprs[dst][lane] = operand->is_vgpr ? wave->vgprs[src < wave->num_vgprs ? src : 0][lane]
                                                : sim_read32(wave, operand);
   }
}

static void
move_from_relative(struct sim_wave *wave, const struct sim_inst *inst)
{
   move_relative(wave, inst, true, false);
}

static void
move_to_relative(struct sim_wave *wave, const struct sim_inst *inst)
{
   move_relative(wave, inst, false, true);
}

static void
move_both_relative(struct sim_wave *wave, const struct sim_inst *inst)
{
   move_relative(wave, inst, true, true);
}

static void
fixed_swizzle(struct sim_wave *wave, const struct sim_inst *inst)
{
   move_swizzled(wave, inst->swizzle, inst->dst.reg, inst->src[0].reg);
}

static void
lds_swizzle(struct sim_wave *wave, const struct sim_inst *inst)
{
   fixed_swizzle(wave, inst);
   sim_issue(wave, SIM_QUEUE_LDS, sim_exec(wave));
}

/* The instruction's swizzle has the row for each lane, and two scalars have the columns. */
static void
permute_rows(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint64_t columns =
      sim_read32(wave, &inst->src[1]) | (uint64_t)sim_read32(wave, &inst->src[2]) << 32;
   struct sim_swizzle swizzle = *inst->swizzle;

   for (unsigned lane = 0; lane < wave->size; lane++)
      swizzle.from[lane] |= columns >> lane % 16 * 4 & 0xf;
   move_swizzled(wave, &swizzle, inst->dst.reg, inst->src[0].reg);
}

/* Each lane has its own column in a VGPR. */
static void
permute_rows_by_lane(struct sim_wave *wave, const struct sim_inst *inst)
{
   struct sim_swizzle swizzle = *inst->swizzle;

   for (unsigned lane = 0; lane < wave->size; lane++)
      swizzle.from[lane] |= wave->vgprs[inst->src[1].reg][lane] & 0xf;
   move_swizzled(wave, &swizzle, inst->dst.reg, inst->src[0].reg);
}

/* On GFX10 and GFX11, the permutes stay within a half of a wave64. */
static unsigned
addressed_lane(const struct sim_wave *wave, const struct sim_inst *inst, unsigned lane)
{
   const unsigned reach = wave->gfx_level >= GFX10 && wave->gfx_level < GFX12 ? 31 : wave->size - 1;
   return (lane & ~reach) | ((wave->vgprs[inst->src[0].reg][lane] + inst->simm16) / 4 & reach);
}

static void
permute_backward(struct sim_wave *wave, const struct sim_inst *inst)
{
   struct sim_swizzle swizzle = {.enabled = UINT64_MAX, .zero_invalid = true};

   for (unsigned lane = 0; lane < wave->size; lane++)
      swizzle.from[lane] = addressed_lane(wave, inst, lane);
   move_swizzled(wave, &swizzle, inst->dst.reg, inst->src[1].reg);
   sim_issue(wave, SIM_QUEUE_LDS, sim_exec(wave));
}

static void
permute_forward(struct sim_wave *wave, const struct sim_inst *inst)
{
   struct sim_swizzle swizzle = {.enabled = UINT64_MAX, .zero_invalid = true};

   memset(swizzle.from, -1, sizeof(swizzle.from));
   sim_foreach_lane (lane, sim_exec(wave))
      swizzle.from[addressed_lane(wave, inst, lane)] = lane;
   move_swizzled(wave, &swizzle, inst->dst.reg, inst->src[1].reg);
   sim_issue(wave, SIM_QUEUE_LDS, sim_exec(wave));
}

/* Returns false for the rotate and FFT modes of ds_swizzle_b32. */
static bool
bind_swizzle(struct sim_asm *line, struct sim_inst *inst)
{
   struct sim_swizzle *swizzle = sim_check_alloc(rzalloc(inst, struct sim_swizzle));
   const bool lds = sim_asm_is(line, "ds_swizzle_b32");
   const bool halves = sim_asm_is(line, "v_permlane64_b32");
   const unsigned row_flip = sim_after(line->mnemonic, "v_permlanex16") ? 16 : 0;
   const unsigned op_sel = sim_asm_list(line, "op_sel", 1, 0), pattern = inst->simm16;

   for (unsigned lane = 0; lane < SIM_MAX_LANES; lane++) {
      if (halves)
         swizzle->from[lane] = lane ^ 32;
      else if (!lds)
         swizzle->from[lane] = (lane & ~15) ^ row_flip;
      else if (pattern & 0x8000)
         swizzle->from[lane] = (lane & ~3) | (pattern >> lane % 4 * 2 & 3);
      else
         swizzle->from[lane] =
            (lane & 32) | ((((lane & pattern) | pattern >> 5) ^ pattern >> 10) & 31);
   }

   swizzle->enabled = halves && line->wave_size == 32 ? 0 : UINT64_MAX;
   swizzle->fetch_inactive = halves || op_sel & 1;
   swizzle->zero_invalid = lds || op_sel & 2;
   inst->swizzle = swizzle;
   return lds ? pattern < 0xc000 : op_sel < (halves ? 1 : 4);
}

static const struct {
   const char *names;
   void (*execute)(struct sim_wave *wave, const struct sim_inst *inst);
} ops[] = {
   {"v_readlane_b32", read_lane},
   {"v_readfirstlane_b32", read_first_lane},
   {"v_writelane_b32", write_lane},
   {"v_swap_b32 v_swap_b16", swap},
   {"v_movrels_b32", move_from_relative},
   {"v_movreld_b32", move_to_relative},
   {"v_movrelsd_b32", move_both_relative},
   {"v_permlane16_b32 v_permlanex16_b32", permute_rows},
   {"v_permlane64_b32", fixed_swizzle},
   {"ds_swizzle_b32", lds_swizzle},
   {"ds_bpermute_b32", permute_backward},
   {"ds_permute_b32", permute_forward},
   {"v_permlane16_var_b32 v_permlanex16_var_b32", permute_rows_by_lane},
};

bool
sim_bind_cross_lane(struct sim_asm *line, struct sim_inst *inst)
{
   for (unsigned i = 0; i < ARRAY_SIZE(ops); i++) {
      if (!sim_asm_is(line, ops[i].names))
         continue;

      inst->execute = ops[i].execute;
      inst->dst = sim_asm_destination(line, 0, SIM_U32);
      for (unsigned j = 0; j < 3; j++) {
         inst->src[j] = sim_asm_source(line, 1 + j, SIM_U32);
         if (inst->src[j].abs || inst->src[j].neg || inst->src[j].sign_extend)
            return false;
      }
      inst->picks_lane = inst->execute == read_lane || inst->execute == write_lane;
      line->returns_later = sim_after(line->mnemonic, "ds_");

      /* An LDS instruction's offset is its simm16. */
      sim_asm_modifier(line, "offset");

      if (sim_asm_is(line, "v_swap_b16")) {
         const uint32_t op_sel = sim_asm_list(line, "op_sel", 1, 0);
         inst->src[0].shift = op_sel & 1 ? 16 : 0;
         inst->dst.shift = op_sel & 8 ? 16 : 0;
         inst->dst.bits = 16;
         return inst->src[0].is_vgpr;
      }
      if (strstr(line->mnemonic, "permlane") || inst->execute == lds_swizzle)
         return bind_swizzle(line, inst);
      return true;
   }
   return false;
}
