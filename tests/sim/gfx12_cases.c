/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rules that only GFX12 has. Those that it shares are with their kind. */

#include "cases.h"

enum {
   NO_SIGNAL = 1,
   TWO_SIGNALS,
   NO_WAIT,
   TRAP_BARRIER,
   TOO_MANY_GROUPS,
   WRITES_TTMP,
   NO_INTERLEAVE,
   BROKEN_TILES,
   ODD_COUNT,
   DYNAMIC_VGPRS,
   NEGATIVE_OFFSET,
   STRIDE_SCALE,
   CASCADE,
   SCRATCH_BASE,
   NARROW_SCOPE,
};

#define SIGNAL "s_barrier_signal -1\n"
#define WAIT   "s_barrier_wait -1\n"

/* Each of four waves reads a counter between the two halves of a barrier, and again after it. Only
 * the second reading must show that every wave has come.
 */
static void
split_barrier(unsigned mistake)
{
   struct buffer *cs = page_create(), *counts = page_create();
   static const char *const instead[] = {
      [NO_SIGNAL] = WAIT,
      [TWO_SIGNALS] = SIGNAL SIGNAL,
      [NO_WAIT] = SIGNAL "s_endpgm",
      [TRAP_BARRIER] = "s_barrier_signal -2",
   };

   LAUNCH(cs,
          assemble("%s\n increment v1, 0, s8\n" SIGNAL "load_coherent v2, 0, s8\n" WAIT
                   "load_coherent v3, 0, s8\n add v4, 64, s8\n store v3, 0, v4\n"
                   "keep_if gt, 256, v2\n increment v1, 1, 0",
                   mistake ? instead[mistake] : ""),
          {counts->va, counts->va + 1024}, .groups = 16, .threads = 256);
   run(cs);
   for (unsigned i = 0; i < 16; i++)
      CHECK_EQUAL(counts->map[64 + i], 256);
   CHECK(counts->map[256] > 0);
}

static void
set_rsrc2(struct buffer *cs, uint32_t bits)
{
   SET_SH_REG(cs, R_00B84C_COMPUTE_PGM_RSRC2, S_00B84C_USER_SGPR(4) | bits);
}

/* The second wave of group (1, 2, 3) stores its ids, and the SGPR where they used to come. */
static void
group_ids(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const uint64_t code =
      assemble("%s\n keep_if eq, 64, v0\n store ttmp7, 0, 0\n store ttmp8, 0, 1\n"
               "store ttmp9, 0, 2\n store s4, 0, 3",
               mistake == WRITES_TTMP ? "s_mov_b32 ttmp9, 0" : "");
   const uint32_t initiator =
      emit_launch_state(cs, &(struct launch){.code = code, {out->va}, .threads = 128});

   set_rsrc2(cs, S_00B84C_TGID_X_EN(1) | S_00B84C_TGID_Y_EN(1) | S_00B84C_TGID_Z_EN(1) |
                    S_00B84C_DYNAMIC_VGPR(mistake == DYNAMIC_VGPRS));
   SET_SH_REG(cs, R_00B810_COMPUTE_START_X, 1, 2, 3);
   PACKET(cs, DISPATCH_DIRECT, 2, mistake == TOO_MANY_GROUPS ? 65537 : 3, 4,
          initiator & C_00B800_FORCE_START_AT_000);
   run(cs);
   CHECK_EQUAL(out->map[0], 3 << 16 | 2);
   CHECK_EQUAL(out->map[1], 1 << 30 | 1 << 25);
   CHECK_EQUAL(out->map[2], 1);
   CHECK_EQUAL(out->map[3], POISON);
}

/* Sets every register with one packet of pairs, for a group of 4 by 4 in tiles of 2 by 2. */
static void
tiled_threads(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const uint64_t code = assemble("v_mbcnt_lo_u32_b32 v1, -1, 0\n store v0, 0, v1");

#define PAIR(reg, value) ((reg) - SI_SH_REG_OFFSET) / 4, (value)
   const uint32_t pairs[] = {
      PAIR(R_00B830_COMPUTE_PGM_LO, code >> 8),
      PAIR(R_00B834_COMPUTE_PGM_HI, S_00B834_DATA(code >> 40)),
      PAIR(R_00B848_COMPUTE_PGM_RSRC1, S_00B848_VGPRS(NUM_VGPRS / 4 - 1)),
      PAIR(R_00B84C_COMPUTE_PGM_RSRC2, S_00B84C_USER_SGPR(2) | S_00B84C_TIDIG_COMP_CNT(1)),
      PAIR(R_00B81C_COMPUTE_NUM_THREAD_X, 4 | S_00B81C_INTERLEAVE_BITS_X(1)),
      PAIR(R_00B820_COMPUTE_NUM_THREAD_Y,
           (mistake == BROKEN_TILES ? 3 : 4) | S_00B820_INTERLEAVE_BITS_Y(1)),
      PAIR(R_00B824_COMPUTE_NUM_THREAD_Z, 1),
      PAIR(R_00B900_COMPUTE_USER_DATA_0, out->va),
      PAIR(R_00B904_COMPUTE_USER_DATA_1, out->va >> 32),
      PAIR(R_00B8BC_COMPUTE_DISPATCH_INTERLEAVE, 64),
   };
   const unsigned left_out = mistake == NO_INTERLEAVE ? 2 : mistake == ODD_COUNT;

   emit_packet(cs, PKT3_SET_SH_REG_PAIRS, pairs, ARRAY_SIZE(pairs) - left_out);
   PACKET(cs, DISPATCH_DIRECT, 1, 1, 1,
          S_00B800_COMPUTE_SHADER_EN(1) | S_00B800_FORCE_START_AT_000(1));
   run(cs);
   CHECK_EQUAL(out->map[2], 0 | 1 << 10);
   CHECK_EQUAL(out->map[5], 3 | 0 << 10);
   CHECK_EQUAL(out->map[11], 1 | 3 << 10);
}

/* Runs code with the address of the numbers 10 and 11 in s[2:3] and v[2:3], and returns v1. */
static uint32_t
run_code(const char *code)
{
   struct buffer *cs = page_create(), *out = page_create(), *in = page_create();

   in->map[0] = 10;
   in->map[1] = 11;
   LAUNCH(cs, assemble("v_mov_b32 v2, s2\n v_mov_b32 v3, s3\n %s\n store v1, 0, 0", code),
          {out->va, in->va});
   run(cs);
   return out->map[0];
}

static void
two_loads_to_one_register(unsigned mistake)
{
#define FIRST  "global_load_b32 v1, v[2:3], off\n"
#define SECOND "global_load_b32 v1, v[2:3], off offset:4\n"
   CHECK_EQUAL(run_code(mistake ? FIRST SECOND : FIRST "s_wait_loadcnt 0\n" SECOND), 11);
}

/* An invalidation counts as a load, and a write-back does not. */
static void
counters_of_cache_operations(unsigned mistake)
{
#define THEN_USE "s_wait_loadcnt 1\n v_mov_b32 v1, v1"
   CHECK_EQUAL(run_code(mistake ? FIRST "global_wb\n" THEN_USE : FIRST "global_inv\n" THEN_USE),
               10);
}

static void
refused_forms(unsigned mistake)
{
   static const char *const code[] = {
      [NEGATIVE_OFFSET] = "s_add_co_u32 s2, s2, 4\n s_load_b32 s10, s[2:3], -4",
      [STRIDE_SCALE] = ("s_mov_b64 s[12:13], 0\n s_mov_b32 s14, 0\n s_mov_b32 s15, 1 << 18\n"
                        "buffer_load_b32 v1, off, s[12:15], null"),
      [CASCADE] = "global_atomic_add_u32 v[2:3], v0, off th:TH_ATOMIC_CASCADE_RT scope:SCOPE_DEV",
      [SCRATCH_BASE] = "s_setreg_imm32_b32 hwreg(20), 0",
   };
   run_code(code[mistake]);
}

/* A load of the compute unit's scope may find an old line, and so may one after an invalidation of
 * that scope.
 */
static void
scope_of_a_load(unsigned mistake)
{
   const char *scope = mistake ? "SCOPE_CU" : "SCOPE_SE";

   for (unsigned invalidates = !!mistake; invalidates < 2; invalidates++) {
      struct buffer *cs = page_create(), *data = page_create();

      LAUNCH(cs, assemble("store 7, 0, 0"), {data->va});
      emit_wait_idle(cs);
      LAUNCH(
         cs,
         assemble("global_inv scope:%s\n global_load_b32 v1, v0, s[0:1] scope:%s\n store v1, 0, 1",
                  invalidates ? scope : "SCOPE_CU", invalidates ? "SCOPE_CU" : scope),
         {data->va});
      run(cs);
      CHECK_EQUAL(data->map[1], 7);
   }
}

/* The command processor copies what a shader wrote, and asks in vain to read it through L2. */
static void
hand_to_the_cp(unsigned buffer_flags, const char *store)
{
   struct buffer *cs = page_create(), *data = buffer_create(4096, buffer_flags);

   LAUNCH(cs, assemble("v_mov_b32 v1, 7\n %s", store), {data->va});
   emit_wait_idle(cs);
   PACKET(cs, DMA_DATA,
          S_501_SRC_SEL(V_501_SRC_ADDR_TC_L2) | S_501_DST_SEL(V_501_DST_ADDR_TC_L2) |
             S_501_CP_SYNC(1),
          ADDRESS(data->va), ADDRESS(data->va + 4), 4);
   run(cs);
   CHECK_EQUAL(data->map[1], 7);
}

static void
stores_that_reach_memory(unsigned mistake)
{
#define STORE "global_store_b32 v0, v1, s[0:1]"
   if (mistake)
      hand_to_the_cp(0, STORE " scope:SCOPE_DEV\n global_wb scope:SCOPE_DEV");
   hand_to_the_cp(0, STORE " scope:SCOPE_SYS");
   hand_to_the_cp(0, STORE "\n global_wb scope:SCOPE_SYS");
   hand_to_the_cp(BUFFER_UNCACHED, STORE);
}

/* A shader reads a word before and after the command processor has changed it. */
static void
take_from_the_cp(unsigned buffer_flags, const char *load)
{
   struct buffer *cs = page_create(), *data = buffer_create(4096, buffer_flags);

   LAUNCH(cs, assemble("load_coherent v1, 0, 0"), {data->va});
   emit_wait_idle(cs);
   PACKET(cs, WRITE_DATA, S_370_DST_SEL(V_370_TC_L2) | S_370_WR_CONFIRM(1), ADDRESS(data->va), 7);
   LAUNCH(cs, assemble("%s\n store v1, 0, 64", load), {data->va});
   run(cs);
   CHECK_EQUAL(data->map[64], 7);
}

static void
loads_that_reach_memory(unsigned mistake)
{
   if (mistake)
      take_from_the_cp(0, "increment v1, 0, 0");
   take_from_the_cp(0, "global_load_b32 v1, v0, s[0:1] scope:SCOPE_SYS");
   take_from_the_cp(0, "global_inv scope:SCOPE_SYS\n load v1, 0, 0");
   take_from_the_cp(BUFFER_UNCACHED, "load_coherent v1, 0, 0");
}

static void
packet_overwrites_a_store(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();

   LAUNCH(cs, assemble("store 1, 0, 0"), {data->va});
   emit_wait_idle(cs);
   emit_cache_flush(cs, mistake ? 0 : CACHE_L2);
   emit_write(cs, data->va, 7);
   run(cs);
   CHECK_EQUAL(data->map[0], 7);
}

#define RIGHT(test) CASE(test, .first_level = GFX12)
#define WRONG(test, which, text)                                                                   \
   {#test ":" #which, test, text, .mistake = which, .first_level = GFX12}

const struct test_case gfx12_cases[] = {
   RIGHT(split_barrier),
   WRONG(split_barrier, NO_SIGNAL, "a barrier that it has not signalled"),
   WRONG(split_barrier, TWO_SIGNALS, "signals a barrier twice"),
   WRONG(split_barrier, NO_WAIT, "ends after it signalled a barrier"),
   WRONG(split_barrier, TRAP_BARRIER, "unknown instruction s_barrier_signal"),

   RIGHT(group_ids),
   WRONG(group_ids, TOO_MANY_GROUPS, "GFX12 has 16 bits for each id"),
   WRONG(group_ids, WRITES_TTMP, "unknown instruction s_mov_b32"),
   WRONG(group_ids, DYNAMIC_VGPRS, "dynamic VGPRs"),
   RIGHT(tiled_threads),
   WRONG(tiled_threads, BROKEN_TILES, "not made of tiles of 2 by 2"),
   WRONG(tiled_threads, NO_INTERLEAVE, "needs COMPUTE_DISPATCH_INTERLEAVE"),
   WRONG(tiled_threads, ODD_COUNT, "not a number of pairs"),

   RIGHT(two_loads_to_one_register),
   WRONG(two_loads_to_one_register, NO_WAIT, "v1 may be loaded out of order"),
   RIGHT(counters_of_cache_operations),
   WRONG(counters_of_cache_operations, NO_WAIT, "no s_wait_loadcnt"),
   WRONG(refused_forms, NEGATIVE_OFFSET, "add up to -4"),
   WRONG(refused_forms, STRIDE_SCALE, "STRIDE_SCALE"),
   WRONG(refused_forms, CASCADE, "unknown instruction global_atomic_add_u32"),
   WRONG(refused_forms, SCRATCH_BASE, "hardware register 20 is read-only"),

   RIGHT(scope_of_a_load),
   WRONG(scope_of_a_load, NARROW_SCOPE, "the vector cache was not invalidated"),
   RIGHT(stores_that_reach_memory),
   WRONG(stores_that_reach_memory, NARROW_SCOPE, "whose new value is still in L2"),
   RIGHT(loads_that_reach_memory),
   WRONG(loads_that_reach_memory, NARROW_SCOPE, "L2 was not invalidated"),
   RIGHT(packet_overwrites_a_store),
   WRONG(packet_overwrites_a_store, NO_WAIT, "whose write-back would replace it"),
   {0},
};
