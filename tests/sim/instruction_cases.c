/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Single instructions that compilers seldom emit, or whose corners they seldom reach. The rest is
 * left to arithmetic.py and piglit.
 */

#include <stdio.h>

#include "cases.h"

/* Runs in a full wave64. The inputs are in v1 to v3 and in s11 to s13, v0 has the lane's number,
 * and s[2:3] points at the bytes 0, 1, 2 and so on. The result is v1 of one lane.
 */
struct row {
   enum amd_gfx_level first_level, last_level;
   const char *code;
   uint32_t inputs[3];
   unsigned lane;
   uint32_t expected;
};

#define ALL        GFX8, GFX12
#define FROM(gfx)  gfx, GFX12
#define UNTIL(gfx) GFX8, gfx
#define ONLY(gfx)  gfx, gfx

#define RESULT_SCC "\n s_cselect_b32 s11, 1, 0\n v_mov_b32 v1, s11"
#define RESULT_S11 "\n wait\n v_mov_b32 v1, s11"

/* A raw buffer of s11 bytes in s[16:19]. */
#define DESCRIPTOR                                                                                 \
   "s_mov_b32 s16, s2\n s_and_b32 s17, s3, 0xffff\n s_mov_b32 s18, s11\n"                          \
   "s_mov_b32 s19, 0x31014fac\n"

#define ONE 0x3f800000

/* LLVM 19 cannot assemble these forms of GFX10 and GFX11, so they are given as words. */
#define VGPR(n)             "(256 + " #n ")"
#define VOP1(op, dst, src)  ".long 0x7e000000 | (" #dst ") << 17 | " #op " << 9 | " VGPR(src)
#define VOP2(op, dst, a, b) ".long " #op " << 25 | (" #dst ") << 17 | (" #b ") << 9 | " VGPR(a)
#define VOP3_WORDS(op, op_sel, dst, sources)                                                       \
   ".long 0xd4000000 | " #op " << 16 | " #op_sel " << 11 | " #dst ", " sources
#define VOP3(op, op_sel, dst, a, b) VOP3_WORDS(op, op_sel, dst, VGPR(a) " | " VGPR(b) " << 9")
#define V1_V2_V3                    VGPR(1) " | " VGPR(2) " << 9 | " VGPR(3) " << 18"

#define RESULT_VCC "\n v_cndmask_b32 v1, 0, 1, vcc"

static const struct row rows[] = {
   /* Scalar */
   {ALL, "s_add_i32 s11, s11, s12" RESULT_SCC, {0x7fffffff, 1}, 0, 1},
   {ALL, "s_add_u32 s11, s11, s12" RESULT_SCC, {0x7fffffff, 1}, 0, 0},
   {ALL, "s_sub_u32 s11, s11, s12\n s_subb_u32 s11, 5, 1" RESULT_S11, {1, 2}, 0, 3},
   {ALL, "s_absdiff_i32 s11, s11, s12" RESULT_S11, {0x80000000, 1}, 0, 0x7fffffff},
   {ALL, "s_bfe_i32 s11, s11, s12" RESULT_S11, {0xa50, 0x40008}, 0, 0xfffffffa},
   {ALL, "s_flbit_i32 s11, s11" RESULT_S11, {0xffff3333}, 0, 16},
   {UNTIL(GFX11_5), "s_cmpk_lt_i32 s11, -2" RESULT_SCC, {5}, 0, 0},
   {UNTIL(GFX11_5), "s_cmpk_lt_u32 s11, 0xfffe" RESULT_SCC, {0x10000}, 0, 0},
   {ALL, "s_mulk_i32 s11, -3" RESULT_S11, {2}, 0, -6},
   {ALL, "s_mov_b64 s[10:11], 0x80000000" RESULT_S11, {1}, 0, 0},
   {ALL, "s_mov_b64 s[10:11], -2.0" RESULT_S11, {0}, 0, 0xc0000000},
   {ALL, "s_mov_b32 m0, 2\n s_movrels_b32 s11, s11" RESULT_S11, {1, 2, 3}, 0, 3},
   {UNTIL(GFX11_5), "s_getreg_b32 s11, hwreg(HW_REG_MODE, 4, 6)" RESULT_S11, {0}, 0, 0x3f},
   {FROM(GFX12), "s_getreg_b32 s11, hwreg(HW_REG_MODE, 4, 6)" RESULT_S11, {0}, 0, 0xf},
   {FROM(GFX9),
    "s_call_b64 s[20:21], f\n s_branch end\n f: v_mov_b32 v1, 4\n s_setpc_b64 s[20:21]\n end:",
    {0},
    0,
    4},

   /* From GFX9 the code lies in the upper half of the address space. */
   {GFX9, GFX11_5, "s_getpc_b64 s[10:11]\n s_lshr_b32 s11, s11, 15" RESULT_S11, {0}, 0, 0x1ffff},
   {GFX9,
    GFX11_5,
    "s_getpc_b64 s[10:11]\n s_add_u32 s10, s10, 8\n s_swappc_b64 s[10:11], s[10:11]\n"
    "s_lshr_b32 s11, s11, 15" RESULT_S11,
    {0},
    0,
    0x1ffff},

   {ALL,
    "s_quadmask_b64 s[10:11], s[12:13]\n v_mov_b32 v1, s10",
    {0, 0x00800030, 0x10000001},
    0,
    0x8122},
   {FROM(GFX9), "s_bitreplicate_b64_b32 s[10:11], s12" RESULT_S11, {0, 0x8005ffff}, 0, 0xc0000033},
   {UNTIL(GFX11), "s_max_u32 s11, s11, s12" RESULT_SCC, {4, 4}, 0, 0},
   {FROM(GFX11_5), "s_max_u32 s11, s11, s12" RESULT_SCC, {4, 4}, 0, 1},

   /* Scalar floats */
   {FROM(GFX11_5),
    "s_mov_b64 exec, 0\n s_sub_f32 s11, s11, s12\n s_mov_b64 exec, -1" RESULT_S11,
    {ONE, 0x40400000},
    0,
    0xc0000000},
   {FROM(GFX11_5), "s_fmac_f32 s11, s12, 4.0" RESULT_S11, {ONE, 0x40000000}, 0, 0x41100000},
   {FROM(GFX11_5),
    "s_fmamk_f32 s11, s11, 0x40400000, s12" RESULT_S11,
    {0x40000000, ONE},
    0,
    0x40e00000},
   {FROM(GFX11_5),
    "s_fmaak_f32 s11, s11, s12, 0x40400000" RESULT_S11,
    {0x40000000, ONE},
    0,
    0x40a00000},
   {FROM(GFX11_5), "s_denorm_mode 0\n s_add_f32 s11, s11, s12" RESULT_S11, {1, 1}, 0, 0},
   {FROM(GFX11_5), "s_cmp_eq_u32 0, 0\n s_mul_f32 s11, s11, s12" RESULT_SCC, {0, 0}, 0, 1},
   {FROM(GFX11_5), "s_rndne_f32 s11, s11" RESULT_S11, {0x40200000}, 0, 0x40000000},
   {FROM(GFX11_5), "s_mul_f16 s11, s11, 0.5" RESULT_S11, {0x12344400}, 0, 0x4000},
   {FROM(GFX11_5), "s_cvt_hi_f32_f16 s11, s11" RESULT_S11, {0x3c004400}, 0, ONE},
   {FROM(GFX11_5), "s_cvt_i32_f32 s11, s11" RESULT_S11, {0xc0600000}, 0, -3},
   {FROM(GFX11_5),
    "s_cvt_pk_rtz_f16_f32 s11, s11, s12" RESULT_S11,
    {0x3f801fff, 0xc0000000},
    0,
    0xc0003c00},
   {FROM(GFX11_5), "s_cmp_nge_f32 s11, s12" RESULT_SCC, {0x7fc00000, ONE}, 0, 1},
   {FROM(GFX11_5), "s_cmp_lt_f16 s11, s12" RESULT_SCC, {0xbc004000, 0x3c00}, 0, 0},

   /* Division. A zero and a tiny quotient ask for scaling, and a sum below 2 is scaled down. */
   {ALL, "v_div_scale_f32 v1, vcc, v1, v2, v1" RESULT_VCC, {0x40400000, 0}, 0, 1},
   {ALL, "v_div_scale_f32 v1, vcc, v1, v2, v1" RESULT_VCC, {0x01400000, 0x40000000}, 0, 1},
   {ALL, "v_div_scale_f32 v1, vcc, v1, v2, v1" RESULT_VCC, {0x01c00000, 0x40000000}, 0, 0},
   {ALL, "s_mov_b64 vcc, -1\n v_div_fmas_f32 v1, v1, v2, v3", {0, 0, 0x3fc00000}, 0, 0x1fc00000},
   {ALL, "s_mov_b64 vcc, -1\n v_div_fmas_f32 v1, v1, v2, v3", {0, 0, 0xc0400000}, 0, 0xe0400000},

   /* Conversions, products and saturation */
   {ALL, "v_cvt_pknorm_i16_f32 v1, v1, v2", {0xc0000000, 0x3e800000}, 0, 0x20008001},
   {ALL, "v_cvt_pknorm_u16_f32 v1, v1, v2", {0x7fc00000, 0x3e800000}, 0, 0x40000000},
   {FROM(GFX9),
    "v_cvt_pknorm_i16_f16 v1, v1, v2 op_sel:[1,0,0]",
    {0xb4000000, 0x4000},
    0,
    0x7fffe000},
   {FROM(GFX9), "v_cvt_norm_u16_f16 v1, v2", {0, 0x3a00}, 0, 0xbfff},
   {FROM(GFX11), "v_cvt_pk_i16_f32 v1, v1, v2", {0xc0600000, 0x47800000}, 0, 0x7ffffffd},
   {FROM(GFX11), "v_cvt_pk_u16_f32 v1, v1, v2", {0xc0600000, 0x40600000}, 0, 0x00030000},
   {FROM(GFX10), "v_mullit_f32 v1, v1, v2, v3", {0, 0x7f800000, ONE}, 0, 0},
   {FROM(GFX10), "v_mullit_f32 v1, v1, v2, v3", {ONE, ONE, 0}, 0, 0xff7fffff},
   {FROM(GFX10), "s_mov_b64 vcc, -1\n v_add_co_ci_u32 v1, vcc, v1, v2, vcc clamp", {7, -1}, 0, -1},
   {FROM(GFX10), "s_mov_b64 vcc, -1\n v_subrev_co_ci_u32 v1, vcc, v1, v2, vcc clamp", {7, 7}, 0, 0},
   {FROM(GFX10_3), "v_dot4_u32_u8 v1, v1, v2, v3 clamp", {0xff, 2, -9}, 0, -1},
   {ONLY(GFX10_3), "v_dot4_i32_i8 v1, v1, v2, v3 clamp", {0x02, 2, 0x7ffffffe}, 0, 0x7fffffff},
   {FROM(GFX11),
    "v_dot4_i32_iu8 v1, v1, v2, v3 neg_lo:[1,0,0] clamp",
    {0xfe, 2, 0x80000001},
    0,
    0x80000000},
   {FROM(GFX11),
    "v_dot2_f16_f16 v1, v2, 2.0, v3 op_sel:[0,0,1,1]",
    {0x1234, 0x3c004000, 0x42000000},
    0,
    0x48801234},
   {FROM(GFX11), "v_dot2_f32_bf16 v1, v1, v2, v3", {0x3f804000, 0x40404080, ONE}, 0, 0x41400000},
   {FROM(GFX11),
    "v_dot2_bf16_bf16 v1, v2, v3, v1",
    {0x12343f80, 0x3b803c00, 0x3f803f80},
    0,
    0x12343f82},
   {FROM(GFX11),
    "v_cvt_f32_u32 v3, v0\n v_interp_p10_f32 v1, v3, v2, v3",
    {0, 0x40000000},
    7,
    0x41600000},
   {FROM(GFX11),
    "v_cvt_f32_u32 v3, v0\n v_interp_p2_f32 v1, v3, v2, v1",
    {ONE, 0x40000000},
    7,
    0x41500000},

   /* Modifiers and modes */
   {ALL, "v_add_f32 v1, -|v1|, v2", {0x40000000, ONE}, 0, 0xbf800000},
   {ALL, "v_add_f32 v1, v1, v2 clamp", {ONE, ONE}, 0, ONE},
   {ALL, "v_add_f32 v1, v1, v2 clamp", {0x7fc00000, ONE}, 0, 0},
   {ALL, "v_add_f32 v1, v1, v2", {1, 1}, 0, 2},
   {ALL, "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 2), 0\n v_add_f32 v1, v1, v2", {1, 1}, 0, 0},
   {ALL,
    "s_setreg_imm32_b32 hwreg(HW_REG_MODE, 4, 6), 0\n v_add_f32 v1, v1, v2 mul:4",
    {ONE, ONE},
    0,
    0x41000000},
   {UNTIL(GFX11_5), "v_add_f32 v1, v1, v2 mul:4", {ONE, ONE}, 0, 0x40000000},
   {UNTIL(GFX10), "v_mad_f32 v1, v1, v2, v3", {1, ONE, 1}, 0, 0},
   {ALL, "v_mov_b32 v1, 0.15915494", {0}, 0, 0x3e22f983},
   {ALL, "v_min_f32 v1, v1, v2", {0, 0x80000000}, 0, 0x80000000},
   {ALL, "v_max_f32 v1, v1, v2", {0x7fc00000, ONE}, 0, ONE},
   {UNTIL(GFX11_5), "v_max_f32 v1, v1, v2", {ONE, 0x7f800001}, 0, 0x7fc00001},
   {ALL, "v_med3_f32 v1, v1, v2, v3", {0x7fc00000, ONE, 0x40000000}, 0, ONE},
   {ALL, "v_fract_f32 v1, v1", {0x80000001}, 0, 0x3f7fffff},
   {ALL, "v_cvt_u32_f32 v1, v1", {0x7f800000}, 0, UINT32_MAX},
   {ALL, "v_cvt_i32_f32 v1, v1", {0x7fc00000}, 0, 0},
   {ALL, "v_cos_f32 v1, v1", {0x3e800000}, 0, 0},
   {ALL, "v_cmp_class_f32 vcc, v1, v2\n v_cndmask_b32 v1, 0, 1, vcc", {0x80000001, 1 << 4}, 0, 1},
   {ALL, "v_perm_b32 v1, v1, v2, v3", {0x11223344, 0x80667788, 0x0c090704}, 0, 0x00ff1144},
   {ALL, "v_lerp_u8 v1, v1, v2, v3", {0xff0101, 0xff0202, 0x000100}, 0, 0xff0201},

   /* Parts of registers */
   {UNTIL(GFX9), "v_add_u16 v1, v1, v2", {0x1111ffff, 2}, 0, 1},
   {FROM(GFX10), "v_add_nc_u16 v1, v1, v2", {0x1111ffff, 2}, 0, 0x11110001},
   {ONLY(GFX8), "v_mad_u16 v1, v1, v2, v3", {0x11110002, 3, 4}, 0, 10},
   {FROM(GFX9), "v_mad_u16 v1, v1, v2, v3", {0x11110002, 3, 4}, 0, 0x1111000a},
   {FROM(GFX9), "v_mad_u16 v1, v1, v2, v3 op_sel:[1,0,0,1]", {0x00050002, 3, 4}, 0, 0x00130002},
   {UNTIL(GFX10_3),
    "v_or_b32_sdwa v1, sext(v2), v3 dst_sel:WORD_1 dst_unused:UNUSED_PRESERVE src0_sel:BYTE_1 "
    "src1_sel:BYTE_3",
    {0x12345678, 0x8000, 0x01000000},
    0,
    0xff815678},
   {UNTIL(GFX10_3),
    "v_mov_b32_sdwa v1, v2 dst_sel:BYTE_1 dst_unused:UNUSED_SEXT",
    {0, 0x80},
    0,
    0xffff8000},
   {FROM(GFX9),
    "v_pk_sub_i16 v1, v1, v2 op_sel:[1,0] op_sel_hi:[0,1] clamp",
    {0x80000005, 0x00010001},
    0,
    0x00048000},
   {FROM(GFX9),
    "v_pk_add_f16 v1, v1, 1.0 op_sel_hi:[1,0] neg_hi:[1,0]",
    {0x40004000},
    0,
    0xbc004200},
   {ONLY(GFX9),
    "v_mad_mixhi_f16 v1, v2, -v3, v3 op_sel:[1,0,0] op_sel_hi:[1,0,0]",
    {0x1234, 0x42000000, ONE},
    0,
    0xc0001234},
   {FROM(GFX10_3), "v_dot4_u32_u8 v1, v1, v2, v3", {0xff000102, 0x02000304, 5}, 0, 526},
   {FROM(GFX11),
    "v_dot4_i32_iu8 v1, v1, v2, v3 neg_lo:[1,0,0]",
    {0xff000102, 0x02000304, 5},
    0,
    14},

   /* v_mul_lo_u16, v_sub_f16 and v_cmp_lt_u16 with an op_sel that LLVM does not print. */
   {FROM(GFX10), VOP3(0x305, 0xa, 1, 2, 3), {0x1234, 0x00020003, 0x00050007}, 0, 0x000f1234},
   {FROM(GFX11), VOP3(0x133, 0x1, 1, 2, 3), {0x12340000, 0x44000000, 0x3c00}, 0, 0x12344200},
   {FROM(GFX11), VOP3(0x039, 0x2, 106, 2, 3) RESULT_VCC, {0, 5, 0x00060004}, 0, 1},
   /* v_sub_f16, v_fmac_f16, v_fmamk_f16, v_cvt_f32_f16, v_cvt_f16_f32 and v_swap_b16, where 128 is
    * added to the number of a VGPR for its upper half. */
   {FROM(GFX11), VOP2(0x33, 129, 2, 131), {0x1234, 0x4400, 0x3c000000}, 0, 0x42001234},
   {FROM(GFX11), VOP2(0x36, 129, 130, 3), {0x3c001234, 0x40000000, 0x4200}, 0, 0x47001234},
   {FROM(GFX11), VOP2(0x37, 1, 2, 131) ", 0x4200", {0, 0x4000, 0x3c000000}, 0, 0x4700},
   {FROM(GFX11), VOP1(0x0b, 1, 130), {0, 0x3c004000}, 0, ONE},
   {FROM(GFX11), VOP1(0x0a, 129, 2), {0x1234, ONE}, 0, 0x3c001234},
   {FROM(GFX11), VOP1(0x66, 129, 1), {0x12345678}, 0, 0x56781234},
   /* v_mov_b16 in both encodings; v_cndmask_b16 by VCC; and
    * v_alignbit_b32 and v_alignbyte_b32 by the upper half of v3. */
   {FROM(GFX11), VOP1(0x1c, 129, 130), {0x1234, 0x56780000}, 0, 0x56781234},
   {FROM(GFX11), VOP3_WORDS(0x19c, 0x1, 1, VGPR(2)), {0x12340000, 0x56780000}, 0, 0x12345678},
   {FROM(GFX11), VOP3_WORDS(0x19c, 0x8, 1, VGPR(2)), {0x1234, 0x5678}, 0, 0x56781234},
   {FROM(GFX11),
    "s_mov_b64 vcc, 2\n" VOP3(0x25d, 0xa, 1, 2, 3) " | 106 << 18",
    {0x1234, 0x00050006, 0x00070008},
    1,
    0x00071234},
   {FROM(GFX11),
    VOP3_WORDS(0x216, 0x4, 1, V1_V2_V3),
    {0x11223344, 0x55667788, 0x00040008},
    0,
    0x45566778},
   {FROM(GFX11),
    VOP3_WORDS(0x217, 0x4, 1, V1_V2_V3),
    {0x11223344, 0x55667788, 0x00030001},
    0,
    0x22334455},
   /* v_fma_mix_f32 v1, v1, v2, 0x40400000, whose literal LLVM cuts to a half. */
   {FROM(GFX10), ".long 0xcc200001, 0x03fe0501, 0x40400000", {ONE, ONE}, 0, 0x40800000},

   /* Across lanes and registers */
   {FROM(GFX11_5), "v_sub_nc_u32_e64_dpp v1, v0, s12 row_shl:2", {0, 4}, 17, 15},
   {ALL, "v_mbcnt_lo_u32_b32 v1, v1, 0\n v_mbcnt_hi_u32_b32 v1, v2, v1", {0xf, 0x7}, 34, 6},
   {ALL, "v_writelane_b32 v0, s11, 40\n v_readlane_b32 s11, v0, s12" RESULT_S11, {9, 40}, 0, 9},
   {ALL, "v_mov_b32_dpp v1, v0 quad_perm:[3,2,1,0]", {0}, 5, 6},
   {ALL, "v_mov_b32_dpp v1, v0 row_shr:2", {99}, 17, 99},
   {ALL, "v_mov_b32_dpp v1, v0 row_shr:2 bound_ctrl:1", {99}, 17, 0},
   {ALL, "v_mov_b32_dpp v1, v0 row_shl:2", {99}, 17, 19},
   {ALL, "v_mov_b32_dpp v1, v0 row_ror:3", {99}, 17, 30},
   {ALL, "v_mov_b32_dpp v1, v0 row_mirror row_mask:0xd", {99}, 17, 99},
   {ALL, "v_mov_b32_dpp v1, v0 row_half_mirror bank_mask:0x1", {99}, 17, 22},
   {UNTIL(GFX9), "v_mov_b32_dpp v1, v0 row_bcast:15", {99}, 50, 47},
   {UNTIL(GFX9), "v_mov_b32_dpp v1, v0 row_bcast:31", {99}, 50, 31},
   {UNTIL(GFX9), "v_mov_b32_dpp v1, v0 wave_shr:1", {99}, 32, 31},
   {FROM(GFX10), "v_subrev_nc_u32_dpp v1, v0, v1 row_xmask:5", {99}, 17, 79},
   {FROM(GFX10), "v_mov_b32_dpp v1, v0 row_share:9", {99}, 17, 25},
   {FROM(GFX10), "v_mov_b32_dpp v1, v0 dpp8:[7,5,0,0,0,0,0,0]", {99}, 17, 21},
   {FROM(GFX10), "v_permlane16_b32 v1, v0, s11, s12", {0, 0xa0}, 25, 26},
   {FROM(GFX10), "v_permlanex16_b32 v1, v0, s11, s12", {0, 0xa0}, 25, 10},
   {FROM(GFX11), "v_permlane64_b32 v1, v0", {0}, 3, 35},
   {ALL, "ds_swizzle_b32 v1, v0 offset:swizzle(SWAP, 4)", {0}, 33, 37},
   {ALL, "ds_swizzle_b32 v1, v0 offset:swizzle(QUAD_PERM, 1, 3, 0, 0)", {0}, 33, 35},
   {UNTIL(GFX9), "ds_bpermute_b32 v1, v1, v0 offset:4", {160}, 3, 41},
   {GFX10, GFX11_5, "ds_bpermute_b32 v1, v1, v0 offset:4", {160}, 3, 9},
   {ALL, "v_lshlrev_b32 v2, 2, v0\n ds_permute_b32 v1, v2, v0 offset:8", {0}, 7, 5},
   {FROM(GFX9), "v_swap_b32 v2, v1", {1, 2}, 0, 2},
   {ONLY(GFX9),
    "s_set_gpr_idx_on s11, gpr_idx(SRC0)\n v_mov_b32 v1, v1\n s_set_gpr_idx_off",
    {2, 0, 7},
    0,
    7},
   {FROM(GFX10), "s_mov_b32 m0, s11\n v_movrels_b32 v1, v1", {2, 0, 7}, 0, 7},
   {ONLY(GFX8), "s_mov_b32 m0, s11\n v_movreld_b32 v0, v3", {1, 0, 7}, 0, 7},

   /* Memory */
   {ALL,
    "ds_write_b32 v3, v1\n ds_mskor_b32 v3, v2, v3\n ds_read_b32 v1, v3",
    {0xff, 0x3c, 4},
    0,
    0xc7},
   {ALL, "ds_write_b32 v3, v1\n ds_inc_rtn_u32 v1, v3, v2", {0, 9}, 23, 3},
   {ALL, "ds_write_b32 v3, v1\n ds_dec_rtn_u32 v1, v3, v2", {0, 9}, 2, 8},
   {ALL, "ds_write_b32 v3, v1\n ds_add_rtn_f32 v1, v3, v2", {0, ONE}, 2, 0x40000000},
   {UNTIL(GFX10_3), "ds_write_b32 v3, v1\n ds_cmpst_rtn_b32 v1, v3, v1, v2", {5, 6}, 1, 6},
   {FROM(GFX11), "ds_write_b32 v3, v1\n ds_cmpstore_rtn_b32 v1, v3, v2, v1", {5, 6}, 1, 6},
   {ALL,
    "ds_write2_b32 v3, v1, v2 offset1:2\n ds_wrxchg2_rtn_b32 v[1:2], v3, v2, v1 offset1:2\n wait\n"
    "v_lshlrev_b32 v2, 4, v2\n v_or_b32 v1, v1, v2",
    {5, 6},
    1,
    0x56},
   {ALL, "ds_write2st64_b32 v3, v1, v2 offset1:1\n ds_read_b32 v1, v3 offset:256", {5, 6}, 0, 6},
   {FROM(GFX9), "ds_write_b32 v3, v2\n ds_read_i8_d16_hi v1, v3", {0x1234, 0x80}, 0, 0xff801234},
   {FROM(GFX9),
    "s_mov_b64 s[10:11], src_shared_base\n v_mov_b32 v4, s11\n flat_store_dword v[3:4], v2\n "
    "ds_read_b32 v1, v3",
    {0, 6, 8},
    0,
    6},
   {ALL, "s_add_u32 s2, s2, 62\n load v1, 1, 0", {0}, 0, 0x41403f3e},
   {ALL,
    "s_add_u32 s2, s2, 62\n store v2, 1, 64\n s_add_u32 s2, s2, 2\n load v1, 1, 64",
    {0, 0xaabbccdd},
    0,
    0x4342aabb},
   {ALL,
    DESCRIPTOR "buffer_load_dwordx2 v[1:2], v3, s[16:19], s12 offen",
    {12, 0, 8},
    0,
    0x0b0a0908},
   {ALL,
    DESCRIPTOR "buffer_load_dwordx2 v[4:5], v3, s[16:19], s12 offen\n wait\n v_mov_b32 v1, v5",
    {12, 0, 8},
    0,
    0},
   {ALL,
    DESCRIPTOR "buffer_load_sbyte v1, off, s[16:19], s12 offset:2",
    {256, 0x80},
    0,
    0xffffff82},
   {ALL, DESCRIPTOR "s_buffer_load_dwordx2 s[10:11], s[16:19], 4" RESULT_S11, {12}, 0, 0x0b0a0908},
   {ALL, DESCRIPTOR "s_buffer_load_dwordx2 s[10:11], s[16:19], 8" RESULT_S11, {12}, 0, 0},

   /* What is new or different on GFX12 */
   {FROM(GFX12), "s_getpc_b64 s[10:11]\n s_lshr_b32 s11, s11, 15" RESULT_S11, {0}, 0, 1},
   {FROM(GFX12), "s_add_nc_u64 s[10:11], s[12:13], 2" RESULT_S11, {0, -1, 4}, 0, 5},
   {FROM(GFX12), "s_sub_nc_u64 s[10:11], s[12:13], 2" RESULT_S11, {0, 1, 4}, 0, 3},
   {FROM(GFX12), "s_mul_u64 s[10:11], s[12:13], 3" RESULT_S11, {0, 0x80000000, 4}, 0, 13},
   {FROM(GFX12), "s_load_i8 s11, s[2:3], 0x83" RESULT_S11, {0}, 0, 0xffffff83},
   {FROM(GFX12), "s_load_u16 s11, s[2:3], 0x83" RESULT_S11, {-1}, 0, 0x8382},
   {FROM(GFX12), "s_load_b96 s[16:18], s[2:3], 4\n wait\n v_mov_b32 v1, s18", {0}, 0, 0x0f0e0d0c},
   {FROM(GFX12), "s_load_b32 s11, s[2:3], s12 offset:2" RESULT_S11, {0, 6}, 0, 0x07060504},
   {FROM(GFX12), DESCRIPTOR "s_buffer_load_u8 s11, s[16:19], 6" RESULT_S11, {7}, 0, 6},
   {FROM(GFX12), DESCRIPTOR "s_buffer_load_u8 s11, s[16:19], 7" RESULT_S11, {7}, 0, 0},
   {FROM(GFX12),
    "s_mov_b64 exec, 0\n v_s_rcp_f32 s11, s11\n s_mov_b64 exec, -1" RESULT_S11,
    {0x40000000},
    0,
    0x3f000000},
   {FROM(GFX12), "v_s_sqrt_f16 s11, s11" RESULT_S11, {0x12344400}, 0, 0x4000},
   {FROM(GFX12), "v_add_f32 v1, v1, v2 mul:4", {ONE, ONE}, 0, 0x41000000},
   {FROM(GFX12), "v_add_f32 v1, v1, v2 mul:2", {1, 1}, 0, 0},
   {FROM(GFX12), "v_max_num_f32 v1, v1, v2", {ONE, 0x7f800001}, 0, ONE},
   {FROM(GFX12), "v_min_num_f32 v1, v1, v2", {0x7f800002, 0x7f800001}, 0, 0x7fc00002},
   {FROM(GFX12), "v_maximum_f32 v1, v1, v2", {ONE, 0x7fc00003}, 0, 0x7fc00003},
   {FROM(GFX12), "v_minimum_f32 v1, v1, v2", {0x7fc00003, 0x7f800001}, 0, 0x7fc00001},
   {FROM(GFX12), "s_minimum_f32 s11, s11, s12" RESULT_S11, {0, 0x80000000}, 0, 0x80000000},
   {FROM(GFX12),
    "v_minimummaximum_f32 v1, v1, v2, v3",
    {0x40400000, 0x40000000, ONE},
    0,
    0x40000000},
   {FROM(GFX12), "v_maxmin_num_f32 v1, v1, v2, v3", {0x7f800001, ONE, 0x40000000}, 0, ONE},
   {FROM(GFX12), "v_pk_maximum_f16 v1, v1, v2", {0x3c004000, 0x7e003c00}, 0, 0x7e004000},
   {FROM(GFX12), "v_permlane16_var_b32 v1, v0, v2", {0, 0x13}, 25, 19},
   {FROM(GFX12), "v_permlanex16_var_b32 v1, v0, v2", {0, 3}, 25, 3},
   {FROM(GFX12), "ds_bpermute_b32 v1, v1, v0 offset:4", {160}, 3, 41},
   {FROM(GFX12), "ds_write_b32 v3, v1\n ds_cond_sub_rtn_u32 v1, v3, v2", {7, 3}, 5, 1},
   {FROM(GFX12), "ds_write_b32 v3, v1\n ds_sub_clamp_rtn_u32 v1, v3, v2", {7, 3}, 5, 0},
   {FROM(GFX12),
    "ds_write_b32 v3, v1\n ds_max_num_rtn_f32 v1, v3, v2",
    {0xc0000000, 0xbf800000},
    1,
    0xbf800000},
};

static void
instructions(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create(), *bytes = page_create();
   unsigned failures = 0;

   for (unsigned i = 0; i < bytes->size_B; i++)
      ((uint8_t *)bytes->map)[i] = i;

   for (const struct row *row = rows; row < rows + ARRAY_SIZE(rows); row++) {
      if (gpu.gfx_level < row->first_level || gpu.gfx_level > row->last_level)
         continue;

      LAUNCH(
         cs,
         assemble("s_mov_b32 s11, %u\n s_mov_b32 s12, %u\n s_mov_b32 s13, %u\n"
                  "v_mov_b32 v1, s11\n v_mov_b32 v2, s12\n v_mov_b32 v3, s13\n s_mov_b32 m0, -1\n"
                  "v_mov_b32 v20, v0\n %s\n store v1, 0, v20",
                  row->inputs[0], row->inputs[1], row->inputs[2], row->code),
         {out->va, bytes->va}, .threads = 64, .lds_B = 512);
      run(cs);

      if (out->map[row->lane] != row->expected) {
         fprintf(stderr, "%s\ngives 0x%x, not 0x%x\n", row->code, out->map[row->lane],
                 row->expected);
         failures++;
      }
   }
   CHECK_EQUAL(failures, 0);
}

/* Each half of a dual instruction reads what the other overwrites. */
static void
dual_issue(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();

   LAUNCH(cs,
          assemble_wave32("v_mov_b32 v1, 1\n v_mov_b32 v2, 2\n"
                          "v_dual_mov_b32 v1, v2 :: v_dual_mov_b32 v2, v1\n"
                          "store v1, 0, 0\n store v2, 0, 1"),
          {out->va}, .wave32 = true);
   run(cs);
   CHECK_EQUAL(out->map[0], 2);
   CHECK_EQUAL(out->map[1], 1);
}

const struct test_case instruction_cases[] = {
   CASE(instructions),
   CASE(dual_issue, .first_level = GFX11),
   {0},
};
