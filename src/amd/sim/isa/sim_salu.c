/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The scalar ALU. */

#include "util/u_math.h"

#include "sim_bits.h"
#include "sim_decode.h"

#define SCC (wave->sgprs[SIM_SCC])

static uint64_t
extract_unsigned(uint64_t value, unsigned offset, unsigned width)
{
   return value >> offset & BITFIELD64_MASK(MIN2(width, 64));
}

static int64_t
extract_signed(int64_t value, unsigned offset, unsigned width)
{
   return width ? util_mask_sign_extend(value >> offset, MIN2(width, 64)) : 0;
}

static uint64_t
reverse64(uint64_t value)
{
   return (uint64_t)util_bitreverse(value) << 32 | util_bitreverse(value >> 32);
}

/* Sets each group of four bits in which any is set. */
static uint64_t
whole_quads(uint64_t mask)
{
   return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & 0x1111111111111111) * 0xf;
}

/* Has a bit for each group of four in which any is set. */
static uint32_t
quad_mask(uint64_t mask)
{
   uint32_t quads = 0;
   u_foreach_bit64 (i, mask)
      quads |= 1u << i / 4;
   return quads;
}

static uint64_t
double_bits(uint32_t value)
{
   uint64_t doubled = 0;
   u_foreach_bit (i, value)
      doubled |= 3ull << i * 2;
   return doubled;
}

/* Of equal values, chips from GFX11.5 count the first as the maximum (S_MAX_I32 in the RDNA 3.5
 * manual). */
#define IS_MAX(a, b) (wave->gfx_level >= GFX11_5 ? (a) >= (b) : (a) > (b))

static uint32_t
carry_out(struct sim_wave *wave, uint64_t result)
{
   SCC = result >> 32 != 0;
   return result;
}

static uint32_t
overflow_out(struct sim_wave *wave, int64_t result)
{
   SCC = result != (int32_t)result;
   return result;
}

/* What an operation does beside writing its result. */
enum effect {
   PLAIN,
   TEST,       /* SCC says whether the result is not zero */
   COMPARE,    /* the result goes to SCC alone */
   SAVE_EXEC,  /* b is EXEC, which gets the result; the destination gets b */
   WRITE_EXEC, /* likewise, but the destination gets the result too */
};

/* Operations of both widths: id, the mnemonics before _b32 or _b64, effect, result. */
#define BITWISE_OPS(OP, T, S)                                                                      \
   OP(mov##S, "s_mov_" #S, T, T, NONE, PLAIN, a)                                                   \
   OP(cmov##S, "s_cmov_" #S, T, T, NONE, PLAIN, SCC ? a : d)                                       \
   OP(cselect##S, "s_cselect_" #S, T, T, T, PLAIN, SCC ? a : b)                                    \
   OP(not##S, "s_not_" #S, T, T, NONE, TEST, ~a)                                                   \
   OP(wqm##S, "s_wqm_" #S, T, T, NONE, TEST, whole_quads(a))                                       \
   OP(quadmask##S, "s_quadmask_" #S, T, T, NONE, TEST, quad_mask(a))                               \
   OP(and##S, "s_and_" #S, T, T, T, TEST, (a & b))                                                 \
   OP(or ##S, "s_or_" #S, T, T, T, TEST, a | b)                                                    \
   OP(xor##S, "s_xor_" #S, T, T, T, TEST, a ^ b)                                                   \
   OP(nand##S, "s_nand_" #S, T, T, T, TEST, ~(a & b))                                              \
   OP(nor##S, "s_nor_" #S, T, T, T, TEST, ~(a | b))                                                \
   OP(xnor##S, "s_xnor_" #S, T, T, T, TEST, ~(a ^ b))                                              \
   OP(andn2##S, "s_andn2_" #S " s_and_not1_" #S, T, T, T, TEST, (a & ~b))                          \
   OP(orn2##S, "s_orn2_" #S " s_or_not1_" #S, T, T, T, TEST, a | ~b)                               \
   OP(lshl##S, "s_lshl_" #S, T, T, U32, TEST, a << b % BITS(a))                                    \
   OP(lshr##S, "s_lshr_" #S, T, T, U32, TEST, a >> b % BITS(a))                                    \
   OP(bfm##S, "s_bfm_" #S, T, U32, U32, PLAIN, BITFIELD64_MASK(a % BITS(d)) << b % BITS(d))        \
   OP(bcnt0##S, "s_bcnt0_i32_" #S, U32, T, NONE, TEST, BITS(a) - util_bitcount64(a))               \
   OP(bcnt1##S, "s_bcnt1_i32_" #S, U32, T, NONE, TEST, util_bitcount64(a))                         \
   OP(ff0##S, "s_ff0_i32_" #S, U32, T, NONE, PLAIN, sim_lowest_one(~a))                            \
   OP(ff1##S, "s_ff1_i32_" #S " s_ctz_i32_" #S, U32, T, NONE, PLAIN, sim_lowest_one(a))            \
   OP(bitset0##S, "s_bitset0_" #S, T, U32, NONE, PLAIN, (d & ~(1ull << a % BITS(d))))              \
   OP(bitset1##S, "s_bitset1_" #S, T, U32, NONE, PLAIN, d | 1ull << a % BITS(d))                   \
   OP(bitcmp0##S, "s_bitcmp0_" #S, NONE, T, U32, COMPARE, !(a >> b % BITS(a) & 1))                 \
   OP(bitcmp1##S, "s_bitcmp1_" #S, NONE, T, U32, COMPARE, (a >> b % BITS(a) & 1))                  \
   OP(and_save##S, "s_and_saveexec_" #S, T, T, T, SAVE_EXEC, (a & b))                              \
   OP(or_save##S, "s_or_saveexec_" #S, T, T, T, SAVE_EXEC, a | b)                                  \
   OP(xor_save##S, "s_xor_saveexec_" #S, T, T, T, SAVE_EXEC, a ^ b)                                \
   OP(nand_save##S, "s_nand_saveexec_" #S, T, T, T, SAVE_EXEC, ~(a & b))                           \
   OP(nor_save##S, "s_nor_saveexec_" #S, T, T, T, SAVE_EXEC, ~(a | b))                             \
   OP(xnor_save##S, "s_xnor_saveexec_" #S, T, T, T, SAVE_EXEC, ~(a ^ b))                           \
   OP(andn1_save##S, "s_andn1_saveexec_" #S " s_and_not0_saveexec_" #S, T, T, T, SAVE_EXEC,        \
      (~a & b))                                                                                    \
   OP(andn2_save##S, "s_andn2_saveexec_" #S " s_and_not1_saveexec_" #S, T, T, T, SAVE_EXEC,        \
      (a & ~b))                                                                                    \
   OP(orn1_save##S, "s_orn1_saveexec_" #S " s_or_not0_saveexec_" #S, T, T, T, SAVE_EXEC, ~a | b)   \
   OP(orn2_save##S, "s_orn2_saveexec_" #S " s_or_not1_saveexec_" #S, T, T, T, SAVE_EXEC, a | ~b)   \
   OP(andn1_write##S, "s_andn1_wrexec_" #S " s_and_not0_wrexec_" #S, T, T, T, WRITE_EXEC,          \
      (~a & b))                                                                                    \
   OP(andn2_write##S, "s_andn2_wrexec_" #S " s_and_not1_wrexec_" #S, T, T, T, WRITE_EXEC, (a & ~b))

#define ORDERED_OPS(OP, T, S)                                                                      \
   OP(eq##S, "s_cmp_eq_" #S " s_cmpk_eq_" #S, NONE, T, T, COMPARE, a == b)                         \
   OP(lg##S, "s_cmp_lg_" #S " s_cmpk_lg_" #S, NONE, T, T, COMPARE, a != b)                         \
   OP(lt##S, "s_cmp_lt_" #S " s_cmpk_lt_" #S, NONE, T, T, COMPARE, a < b)                          \
   OP(le##S, "s_cmp_le_" #S " s_cmpk_le_" #S, NONE, T, T, COMPARE, a <= b)                         \
   OP(gt##S, "s_cmp_gt_" #S " s_cmpk_gt_" #S, NONE, T, T, COMPARE, a > b)                          \
   OP(ge##S, "s_cmp_ge_" #S " s_cmpk_ge_" #S, NONE, T, T, COMPARE, a >= b)                         \
   OP(min##S, "s_min_" #S, T, T, T, PLAIN, (SCC = a < b) ? a : b)                                  \
   OP(max##S, "s_max_" #S, T, T, T, PLAIN, (SCC = IS_MAX(a, b)) ? a : b)

/* id, mnemonics, the types of d, a and b, effect, result. d is the destination's old value. */
#define SALU_OPS(OP)                                                                               \
   BITWISE_OPS(OP, U32, b32)                                                                       \
   BITWISE_OPS(OP, U64, b64)                                                                       \
   ORDERED_OPS(OP, U32, u32)                                                                       \
   ORDERED_OPS(OP, I32, i32)                                                                       \
   OP(eq64, "s_cmp_eq_u64", NONE, U64, U64, COMPARE, a == b)                                       \
   OP(lg64, "s_cmp_lg_u64", NONE, U64, U64, COMPARE, a != b)                                       \
   OP(movk, "s_movk_i32", I32, I32, NONE, PLAIN, a)                                                \
   OP(cmovk, "s_cmovk_i32", I32, I32, NONE, PLAIN, SCC ? a : d)                                    \
   OP(addk, "s_addk_i32 s_addk_co_i32", I32, I32, NONE, PLAIN, overflow_out(wave, (int64_t)d + a)) \
   OP(mulk, "s_mulk_i32", U32, U32, NONE, PLAIN, (d * a))                                          \
   OP(add, "s_add_u32 s_add_co_u32", U32, U32, U32, PLAIN, carry_out(wave, (uint64_t)a + b))       \
   OP(sub, "s_sub_u32 s_sub_co_u32", U32, U32, U32, PLAIN, carry_out(wave, (uint64_t)a - b))       \
   OP(addc, "s_addc_u32 s_add_co_ci_u32", U32, U32, U32, PLAIN,                                    \
      carry_out(wave, (uint64_t)a + b + SCC))                                                      \
   OP(subb, "s_subb_u32 s_sub_co_ci_u32", U32, U32, U32, PLAIN,                                    \
      carry_out(wave, (uint64_t)a - b - SCC))                                                      \
   OP(iadd, "s_add_i32 s_add_co_i32", I32, I32, I32, PLAIN, overflow_out(wave, (int64_t)a + b))    \
   OP(isub, "s_sub_i32 s_sub_co_i32", I32, I32, I32, PLAIN, overflow_out(wave, (int64_t)a - b))    \
   OP(add64, "s_add_nc_u64", U64, U64, U64, PLAIN, a + b)                                          \
   OP(sub64, "s_sub_nc_u64", U64, U64, U64, PLAIN, a - b)                                          \
   OP(mul64, "s_mul_u64", U64, U64, U64, PLAIN, (a * b))                                           \
   OP(add2, "s_lshl1_add_u32", U32, U32, U32, PLAIN, carry_out(wave, a * 2ull + b))                \
   OP(add4, "s_lshl2_add_u32", U32, U32, U32, PLAIN, carry_out(wave, a * 4ull + b))                \
   OP(add8, "s_lshl3_add_u32", U32, U32, U32, PLAIN, carry_out(wave, a * 8ull + b))                \
   OP(add16, "s_lshl4_add_u32", U32, U32, U32, PLAIN, carry_out(wave, a * 16ull + b))              \
   OP(mul, "s_mul_i32", U32, U32, U32, PLAIN, (a * b))                                             \
   OP(umulhi, "s_mul_hi_u32", U32, U32, U32, PLAIN, ((uint64_t)a * b) >> 32)                       \
   OP(imulhi, "s_mul_hi_i32", I32, I32, I32, PLAIN, ((int64_t)a * b) >> 32)                        \
   OP(abs, "s_abs_i32", U32, I32, NONE, TEST, llabs(a))                                            \
   OP(absdiff, "s_absdiff_i32", U32, U32, U32, TEST, llabs((int32_t)(a - b)))                      \
   OP(ashr32, "s_ashr_i32", I32, I32, U32, TEST, a >> b % 32)                                      \
   OP(ashr64, "s_ashr_i64", I64, I64, U32, TEST, a >> b % 64)                                      \
   OP(ubfe32, "s_bfe_u32", U32, U32, U32, TEST, extract_unsigned(a, b % 32, b >> 16 & 0x7f))       \
   OP(ubfe64, "s_bfe_u64", U64, U64, U32, TEST, extract_unsigned(a, b % 64, b >> 16 & 0x7f))       \
   OP(ibfe32, "s_bfe_i32", I32, I32, U32, TEST, extract_signed(a, b % 32, b >> 16 & 0x7f))         \
   OP(ibfe64, "s_bfe_i64", I64, I64, U32, TEST, extract_signed(a, b % 64, b >> 16 & 0x7f))         \
   OP(brev32, "s_brev_b32", U32, U32, NONE, PLAIN, util_bitreverse(a))                             \
   OP(brev64, "s_brev_b64", U64, U64, NONE, PLAIN, reverse64(a))                                   \
   OP(clz32, "s_flbit_i32_b32 s_clz_i32_u32", U32, U32, NONE, PLAIN, sim_leading_zeros(a, 32))     \
   OP(clz64, "s_flbit_i32_b64 s_clz_i32_u64", U32, U64, NONE, PLAIN, sim_leading_zeros(a, 64))     \
   OP(cls32, "s_flbit_i32 s_cls_i32", U32, I32, NONE, PLAIN, sim_leading_signs(a, 32))             \
   OP(cls64, "s_flbit_i32_i64 s_cls_i32_i64", U32, I64, NONE, PLAIN, sim_leading_signs(a, 64))     \
   OP(replicate, "s_bitreplicate_b64_b32", U64, U32, NONE, PLAIN, double_bits(a))                  \
   OP(sext8, "s_sext_i32_i8", I32, U32, NONE, PLAIN, extract_signed(a, 0, 8))                      \
   OP(sext16, "s_sext_i32_i16", I32, U32, NONE, PLAIN, extract_signed(a, 0, 16))                   \
   OP(pack_ll, "s_pack_ll_b32_b16", U32, U32, U32, PLAIN, (a & 0xffff) | b << 16)                  \
   OP(pack_lh, "s_pack_lh_b32_b16", U32, U32, U32, PLAIN, (a & 0xffff) | (b & 0xffff0000))         \
   OP(pack_hl, "s_pack_hl_b32_b16", U32, U32, U32, PLAIN, a >> 16 | b << 16)                       \
   OP(pack_hh, "s_pack_hh_b32_b16", U32, U32, U32, PLAIN, a >> 16 | (b & 0xffff0000))

#define BITS(value) (sizeof(value) * 8)

static ALWAYS_INLINE void
write_sgpr(struct sim_wave *wave, unsigned reg, uint64_t value, size_t size)
{
   if (size == 8)
      sim_set_sgpr_pair(wave, reg, value);
   else
      wave->sgprs[reg] = value;
}

static ALWAYS_INLINE void
write_result(struct sim_wave *wave, const struct sim_inst *inst, enum effect effect, size_t size,
             uint64_t result, uint64_t b)
{
   if (effect != COMPARE)
      write_sgpr(wave, inst->dst.reg, effect == SAVE_EXEC ? b : result, size);
   if (effect >= SAVE_EXEC)
      write_sgpr(wave, SIM_EXEC, result, size);
   if (effect != PLAIN)
      SCC = result != 0;
}

#define READ(T, operand)                                                                           \
   (sizeof(sim_##T) == 8 ? sim_read64(wave, operand) : sim_read32(wave, operand))

#define DEFINE(id, names, D, A, B, effect, expression)                                             \
   static void execute_##id(struct sim_wave *wave, const struct sim_inst *inst)                    \
   {                                                                                               \
      UNUSED const sim_##D d = READ(D, &inst->dst);                                                \
      const sim_##A a = READ(A, &inst->src[0]);                                                    \
      const sim_##B b = READ(B, &inst->src[1]);                                                    \
      const sim_##D result = expression;                                                           \
      write_result(wave, inst, effect, sizeof(result), result, b);                                 \
   }
SALU_OPS(DEFINE)

#define ROW(id, names, D, A, B, effect, expression)                                                \
   {names, execute_##id, SIM_##D, {SIM_##A, SIM_##B}, effect},

static const struct op {
   const char *names;
   void (*execute)(struct sim_wave *wave, const struct sim_inst *inst);
   enum sim_type dst, src[2];
   enum effect effect;
} ops[] = {SALU_OPS(ROW)};

bool
sim_bind_salu(struct sim_asm *line, struct sim_inst *inst)
{
   const struct op *op = ops;
   unsigned next = 0;

   if (!sim_after(line->mnemonic, "s_"))
      return false;
   while (!sim_asm_is(line, op->names)) {
      if (++op == ops + ARRAY_SIZE(ops))
         return false;
   }

   inst->execute = op->execute;
   if (op->dst != SIM_NONE)
      inst->dst = sim_asm_destination(line, next++, op->dst);
   for (unsigned i = 0; next < line->num_operands && i < 2; i++)
      inst->src[i] = sim_asm_source(line, next++, op->src[i]);
   if (op->effect >= SAVE_EXEC)
      inst->src[1].reg = SIM_EXEC;

   /* The signed instructions with a 16-bit constant, whose names end in k. */
   if (strstr(line->mnemonic, "k_") && strstr(line->mnemonic, "_i32"))
      inst->src[op->dst == SIM_NONE].constant = (int16_t)inst->simm16;
   return true;
}
