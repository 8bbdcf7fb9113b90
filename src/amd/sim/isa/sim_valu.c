/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Runs a vector ALU instruction: gathers its sources, calls its kernel, and places the result. */

#include "sim_valu.h"

#include "util/half_float.h"

#include "sim_decode.h"

#define SIGN         0x80000000u
#define F16_EXPONENT 0x00007c00u
#define F32_EXPONENT 0x7f800000u
#define F64_EXPONENT 0x7ff00000u /* in the upper half */

/* Room for a 64-bit value in every lane. */
typedef uint32_t wide_lanes[2 * SIM_MAX_LANES];

#define foreach_in_range(i, begin, end)                                                            \
   for (unsigned chunk = (begin); chunk < (end); chunk += SIM_CHUNK)                               \
   _Pragma("GCC unroll 1") for (size_t i = chunk; i < (size_t)chunk + SIM_CHUNK; i++)

static ALWAYS_INLINE void
flush_denormals(uint32_t *values, enum sim_type type, unsigned begin, unsigned end)
{
   if (type == SIM_F64) {
      foreach_in_range (i, begin, end) {
         const bool normal = values[SIM_MAX_LANES + i] & F64_EXPONENT;
         values[SIM_MAX_LANES + i] &= normal ? UINT32_MAX : SIGN;
         values[i] &= normal ? UINT32_MAX : 0;
      }
   } else {
      const uint32_t exponent = type == SIM_F16 ? F16_EXPONENT : F32_EXPONENT;
      const uint32_t sign = type == SIM_F16 ? SIGN >> 16 : SIGN;
      foreach_in_range (i, begin, end)
         values[i] &= values[i] & exponent ? UINT32_MAX : sign;
   }
}

/* Applies to a source all that stands between its register and the kernel. */
SIM_VECTORIZED static void
convert_source(const struct sim_operand *operand, bool flush, const uint32_t *restrict raw,
               uint32_t *restrict values, unsigned begin, unsigned end)
{
   const unsigned type_bits = sim_type_bits(operand->type);
   const uint32_t sign = type_bits == 16 ? SIGN >> 16 : SIGN;
   const uint32_t keep = operand->abs ? ~sign : UINT32_MAX, flip = operand->neg ? sign : 0;

   if (type_bits == 64) {
      foreach_in_range (i, begin, end) {
         values[i] = raw[i];
         values[SIM_MAX_LANES + i] = (raw[SIM_MAX_LANES + i] & keep) ^ flip;
      }
   } else {
      /* Cut out the field, extend it to the type's width, and that to 32 bits. */
      const unsigned shift = operand->shift, bits = operand->bits ? operand->bits : 32;
      const uint32_t field = BITFIELD_MASK(bits), width = BITFIELD_MASK(type_bits);
      const uint32_t field_sign = operand->sign_extend ? 1u << (bits - 1) : 0;
      const uint32_t type_sign = operand->type == SIM_I16 ? sign : 0;

      foreach_in_range (i, begin, end) {
         const uint32_t value = (((raw[i] >> shift & field) ^ field_sign) - field_sign) & width;
         values[i] = (((value & keep) ^ flip) ^ type_sign) - type_sign;
      }
   }

   if (flush)
      flush_denormals(values, operand->type, begin, end);
   if (operand->type == SIM_F16) {
      for (unsigned i = begin; i < end; i++)
         values[i] = fui(_mesa_half_to_float(values[i]));
   }
}

static double
apply_output_modifiers(const struct sim_wave *wave, const struct sim_valu *valu, double value,
                       bool flush)
{
   /* The scale is ignored in IEEE mode, and where denormals are kept. GFX12 has no such mode, and
    * always clamps a NaN to zero ("Output Operand Modifiers" in the RDNA 4 manual).
    */
   const bool clamps_nan = wave->mode & SIM_MODE_DX10_CLAMP || wave->gfx_level >= GFX12;

   if (valu->output_scale != 0 && flush && !(wave->mode & SIM_MODE_IEEE))
      value = value * valu->output_scale + 0.0;

   if (!valu->clamp || (isnan(value) && !clamps_nan))
      return value;
   return value > 0 ? MIN2(value, 1) : 0;
}

static void
modify_result(const struct sim_wave *wave, const struct sim_inst *inst, bool flush,
              uint32_t *values, unsigned begin, unsigned end)
{
   for (unsigned i = begin; i < end; i++) {
      switch (inst->dst.type) {
      case SIM_U16:
         values[i] = MIN2(values[i], UINT16_MAX);
         break;
      case SIM_I16:
         values[i] = CLAMP((int32_t)values[i], INT16_MIN, INT16_MAX);
         break;
      case SIM_F16:
      case SIM_F32:
         values[i] = fui(apply_output_modifiers(wave, &inst->valu, uif(values[i]), flush));
         break;
      case SIM_F64: {
         const double value = SIM_LOAD_F64(&values[i]);
         const uint64_t bits = dui(apply_output_modifiers(wave, &inst->valu, value, flush));
         values[i] = bits;
         values[SIM_MAX_LANES + i] = bits >> 32;
         break;
      }
      default:
         break;
      }
   }
}

/* The counterpart of convert_source. `values` is what the kernel wrote. */
SIM_VECTORIZED static void
convert_result(const struct sim_wave *wave, const struct sim_inst *inst, bool flush,
               const struct sim_lanes *lanes, uint32_t *restrict values, uint32_t *restrict dst)
{
   const struct sim_operand *operand = &inst->dst;
   const unsigned begin = lanes->begin, end = lanes->end;

   /* On GFX12 a scale flushes the result, whatever MODE says. */
   flush |= inst->valu.output_scale != 0 && wave->gfx_level >= GFX12;

   if (inst->valu.clamp || inst->valu.output_scale != 0)
      modify_result(wave, inst, flush, values, begin, end);
   if (operand->type == SIM_F16) {
      for (unsigned i = begin; i < end; i++)
         values[i] = _mesa_float_to_half(uif(values[i]));
   }
   if (flush)
      flush_denormals(values, operand->type, begin, end);

   if (operand->bits) {
      const unsigned shift = operand->shift;
      const uint32_t field = BITFIELD_MASK(operand->bits);
      const uint32_t width = field & BITFIELD_MASK(sim_type_bits(operand->type));
      const uint32_t sign = inst->valu.rest == SIM_REST_SIGN ? 1u << (operand->bits - 1) : 0;
      const uint32_t keep = inst->valu.rest == SIM_REST_KEEP ? ~(field << shift) : 0;

      foreach_in_range (i, begin, end)
         values[i] = (((values[i] & width) ^ sign) - sign) << shift | (dst[i] & keep);
   }

   for (unsigned i = begin; i < end; i += SIM_CHUNK) {
      sim_store_chunk(dst + i, values + i, lanes->exec >> i);
      if (sim_type_bits(operand->type) == 64)
         sim_store_chunk(dst + SIM_MAX_LANES + i, values + SIM_MAX_LANES + i, lanes->exec >> i);
   }
}

static ALWAYS_INLINE uint64_t
compute(struct sim_wave *wave, const struct sim_inst *inst, uint64_t exec, uint32_t *dst)
{
   const struct sim_valu *valu = &inst->valu;
   const unsigned flush_inputs = (wave->flush_inputs | valu->always_flush) & ~valu->never_flush;
   alignas(32) wide_lanes raw[3], converted[3], result;
   struct sim_lanes lanes;

   if (unlikely(inst->swizzle))
      exec = sim_swizzle_lanes(inst->swizzle, exec, wave->vgprs[inst->src[0].reg], raw[0]);
   if (!exec)
      return 0;

   lanes.exec = exec;
   lanes.begin = __builtin_ctzll(exec) & -SIM_CHUNK;
   lanes.end = ALIGN_POT(64 - __builtin_clzll(exec), SIM_CHUNK);
   lanes.control = sim_lane_mask(wave, valu->mask_src) | valu->relations;
   lanes.ieee = wave->mode & SIM_MODE_IEEE;

   for (unsigned i = 0; i < valu->num_srcs; i++) {
      const struct sim_operand *operand = &inst->src[i];
      const uint32_t *values = raw[i];

      if (!operand->is_vgpr) {
         sim_fill(raw[i], sim_read32(wave, operand), SIM_CHUNK);
         if (operand->type >= SIM_U64)
            sim_fill(raw[i] + SIM_MAX_LANES, sim_read64(wave, operand) >> 32, SIM_CHUNK);
      } else if (i || !inst->swizzle) {
         values = wave->vgprs[operand->reg];
      }

      const bool flush = flush_inputs >> operand->type & 1;
      if (operand->converts | flush) {
         convert_source(operand, flush, values, converted[i], operand->is_vgpr ? lanes.begin : 0,
                        operand->is_vgpr ? lanes.end : SIM_CHUNK);
         values = converted[i];
      }

      lanes.src[i ^ (i < 2 && valu->reverse)] = values;
      lanes.src_mask[i ^ (i < 2 && valu->reverse)] = operand->is_vgpr ? UINT32_MAX : 0;
   }

   const bool flush = (wave->flush_outputs | valu->always_flush) >> inst->dst.type & 1;
   if (likely(!(valu->converts_dst | flush))) {
      lanes.dst = dst;
      return valu->kernel(&lanes) & exec;
   }

   lanes.dst = result;
   const uint64_t mask = valu->kernel(&lanes) & exec;
   convert_result(wave, inst, flush, &lanes, result, dst);
   return mask;
}

static ALWAYS_INLINE void
compute_and_write_masks(struct sim_wave *wave, const struct sim_inst *inst, uint32_t *dst)
{
   const uint64_t mask = compute(wave, inst, sim_exec(wave), dst);

   sim_set_lane_mask(wave, inst->valu.mask_dst, mask);
   if (inst->valu.writes_exec)
      sim_set_lane_mask(wave, SIM_EXEC, mask);
}

SIM_VECTORIZED static void
execute_into(struct sim_wave *wave, const struct sim_inst *inst, uint32_t *dst)
{
   compute_and_write_masks(wave, inst, dst);
}

/* After s_set_gpr_idx_on, M0 is added to the numbers of some VGPRs. */
static ATTRIBUTE_NOINLINE void
execute_indexed(struct sim_wave *wave, const struct sim_inst *inst)
{
   const uint32_t m0 = wave->sgprs[SIM_M0];
   struct sim_inst indexed = *inst;

   u_foreach_bit (i, m0 >> 12 & 0xf) {
      struct sim_operand *operand = i < 3 ? &indexed.src[i] : &indexed.dst;
      if (!operand->is_vgpr)
         continue;

      /* Out of range, a source reads v0 and the instruction's result is dropped. */
      operand->reg += m0 & 0xff;
      if (operand->reg + (operand->type >= SIM_U64) < (int)wave->num_vgprs)
         continue;
      if (operand == &indexed.dst)
         return;
      operand->reg = 0;
   }
   execute_into(wave, &indexed, wave->vgprs[indexed.dst.reg]);
}

SIM_VECTORIZED void
sim_valu_execute(struct sim_wave *wave, const struct sim_inst *inst)
{
   if (unlikely(wave->index_vgprs))
      execute_indexed(wave, inst);
   else
      compute_and_write_masks(wave, inst, wave->vgprs[inst->dst.reg]);
}

/* The scalar float instructions of GFX11.5 give the results of their vector counterparts ("SALU
 * Floating Point" in the RDNA 3.5 manual), so they run as one lane of those. So do the v_s_*
 * instructions of GFX12.
 */
void
sim_valu_execute_scalar(struct sim_wave *wave, const struct sim_inst *inst)
{
   alignas(32) wide_lanes result;

   sim_fill(result, 0, SIM_CHUNK);
   const uint64_t holds = compute(wave, inst, 1, result);
   if (inst->dst.type == SIM_NONE)
      wave->sgprs[SIM_SCC] = holds;
   else
      wave->sgprs[inst->dst.reg] = result[0];
}

static void
execute_in_turn(struct sim_wave *wave, const struct sim_inst *inst)
{
   execute_into(wave, inst, wave->vgprs[inst->dst.reg]);
   execute_into(wave, inst->second, wave->vgprs[inst->second->dst.reg]);
}

/* For when the second half reads what the first writes, and must get the old value. */
static void
execute_at_once(struct sim_wave *wave, const struct sim_inst *inst)
{
   const struct sim_inst *second = inst->second;
   alignas(32) uint32_t first_dst[SIM_MAX_LANES];

   memcpy(first_dst, wave->vgprs[inst->dst.reg], sizeof(first_dst));
   execute_into(wave, inst, first_dst);
   execute_into(wave, second,
                second->dst.reg == inst->dst.reg ? first_dst : wave->vgprs[second->dst.reg]);
   memcpy(wave->vgprs[inst->dst.reg], first_dst, sizeof(first_dst));
}

void
sim_valu_pair(struct sim_inst *first, const struct sim_inst *second)
{
   first->second = second;
   first->num_vgprs = MAX2(first->num_vgprs, second->num_vgprs);
   first->register_filter |= second->register_filter;
   first->execute = execute_in_turn;

   for (unsigned i = 0; i < second->valu.num_srcs; i++) {
      if (second->src[i].is_vgpr && second->src[i].reg == first->dst.reg)
         first->execute = execute_at_once;
   }
}
