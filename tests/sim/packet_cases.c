/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The command processor: its packets, and the rules for command buffers. */

#include <string.h>
#include <unistd.h>

#include "cases.h"

enum {
   UNKNOWN_PACKET = 1,
   NEVER_WRITTEN,
   MISALIGNED,
   UNPADDED,
   PAST_ITS_BUFFER,
   PACKET_PAST_THE_END,
   CHAIN_NOT_LAST,
   CHAIN_NOT_VALID,
   CALL,
   NESTED_CALL,
   GRAPHICS_PACKET,
   WRONG_SIZE,
   NO_SHADER_TYPE,
   REGISTER_NOT_SET,
   GROUP_TOO_LARGE,
   NO_WAIT,
   NO_WRITE_BACK,
   NO_REFETCH,
   REFETCH_TOO_EARLY,
   SYNC_WITHIN_A_BUFFER,
   NO_CP_SYNC,
   NO_RAW_WAIT,
   NO_PRIV,
   ODD_COUNT,
   TOO_LARGE,
};

static void
emit_refetch(struct buffer *cs)
{
   if (gpu.graphics)
      PACKET(cs, PFP_SYNC_ME, 0);
   else
      PACKET(cs, REWIND, 1u << 31);
}

static void
chain(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   struct buffer *next = buffer_create(4096, BUFFER_NOT_CLEARED);

   if (mistake == UNKNOWN_PACKET)
      PACKET(next, DRAW_INDEX_AUTO, 3, 2);
   if (mistake == GRAPHICS_PACKET)
      PACKET(next, PFP_SYNC_ME, 0);
   if (mistake == WRONG_SIZE)
      PACKET(next, ACQUIRE_MEM, 0, 0, 0, 0);
   if (mistake == PACKET_PAST_THE_END)
      PACKET(next, NOP, 0, 0, 0, 0);
   if (mistake != NEVER_WRITTEN)
      emit_write(next, out->va, 7);
   emit_padding(next, 0);

   emit_chain(cs, next->va + (mistake == MISALIGNED ? 32 : 0),
              mistake == UNPADDED          ? 5
              : mistake == PAST_ITS_BUFFER ? 1032
                                           : 8);
   if (mistake == CHAIN_NOT_VALID)
      cs->map[cs->used_dw - 1] &= C_3F2_VALID;
   if (mistake == CALL)
      cs->map[cs->used_dw - 1] &= C_3F2_CHAIN;
   if (mistake == CHAIN_NOT_LAST)
      PACKET(cs, NOP, 0);

   run(cs);
   CHECK_EQUAL(out->map[0], 7);
}

/* An IB2 returns at the end of the last buffer that it chains to. */
static void
call(unsigned mistake)
{
   struct buffer *cs = page_create(), *first = page_create(), *second = page_create();
   struct buffer *out = page_create();

   PACKET(cs, INDIRECT_BUFFER, ADDRESS(first->va), 8);
   PACKET(cs, COPY_DATA,
          COPY_DATA_SRC_SEL(COPY_DATA_SRC_MEM) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM),
          ADDRESS(out->va), ADDRESS(out->va + 4));
   emit_chain(first, second->va, 8);
   if (mistake == NESTED_CALL)
      first->map[7] &= C_3F2_CHAIN;
   emit_write(second, out->va, 7);
   emit_padding(second, 0);

   run(cs);
   CHECK_EQUAL(out->map[1], 7);
}

static void
dispatch(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const struct launch launch = {
      .code = assemble("increment v1, 0, s8"),
      .args = {out->va},
      .threads = mistake == GROUP_TOO_LARGE ? 1025 : 100,
   };
   const uint32_t initiator = emit_launch_state(cs, &launch);

   if (mistake == REGISTER_NOT_SET)
      run(cs);
   PACKET(cs, DISPATCH_DIRECT, 1, 2, 3, initiator);
   if (mistake == NO_SHADER_TYPE)
      cs->map[cs->used_dw - 5] &= ~PKT3_SHADER_TYPE_S(1);

   /* Groups 1 to 3, the last with 7 threads. */
   SET_SH_REG(cs, R_00B810_COMPUTE_START_X, 1, 0, 0, 100 | 7 << 16, 1 | 1 << 16, 1 | 1 << 16);
   PACKET(cs, DISPATCH_DIRECT, 4, 1, 1, S_00B800_COMPUTE_SHADER_EN(1) | S_00B800_PARTIAL_TG_EN(1));

   run(cs);
   CHECK_EQUAL(out->map[0], 600);
   CHECK_EQUAL(out->map[2], 100);
   CHECK_EQUAL(out->map[3], 7);
   CHECK_EQUAL(out->map[4], 0);
}

/* What must stand between a shader and the CP that reads its output. */
static void
emit_handover(struct buffer *cs, unsigned mistake)
{
   if (mistake == REFETCH_TOO_EARLY)
      emit_refetch(cs);
   if (mistake != NO_WAIT)
      emit_wait_idle(cs);
   emit_cache_flush(cs, !cp_uses_l2() && mistake != NO_WRITE_BACK ? CACHE_L2 : 0);
   if (mistake != NO_REFETCH && mistake != REFETCH_TOO_EARLY)
      emit_refetch(cs);
}

static void
dispatch_indirect(unsigned mistake)
{
   struct buffer *cs = page_create(), *size = page_create(), *out = page_create();

   LAUNCH(cs, assemble("store 2, 0, 4\n store 3, 0, 5\n store 5, 0, 6"), {size->va});
   emit_handover(cs, mistake);

   const uint32_t initiator =
      emit_launch_state(cs, &(struct launch){.code = assemble("increment v1, 0, 0"), {out->va}});
   if (gpu.graphics) {
      PACKET(cs, SET_BASE, 1, ADDRESS(size->va));
      PACKET(cs, DISPATCH_INDIRECT, 16, initiator);
   } else {
      PACKET(cs, DISPATCH_INDIRECT, ADDRESS(size->va + 16), initiator);
   }
   run(cs);
   CHECK_EQUAL(out->map[0], 30);
}

/* A shader writes a chain: back to the start for four rounds, and then out of the loop. */
static void
generated_loop(unsigned mistake)
{
   struct buffer *loop = page_create(), *exit = page_create(), *count = page_create();
   struct buffer *generated = buffer_create(4096, BUFFER_NOT_CLEARED);
   const unsigned loop_dw = 64;

   const uint64_t code =
      assemble("increment v1, 0, 0\n v_cmp_gt_u32 vcc, 4, v1\n"
               "store %u, 1, 0\n store %u, 1, 4\n"
               "store %u, 1, 5\n store %u, 1, 6\n store %u, 1, 7\n s_cbranch_vccnz end\n"
               "store %u, 1, 5\n store %u, 1, 6\n store %u, 1, 7\n end:",
               PKT3(PKT3_NOP, 2, 0), PKT3(PKT3_INDIRECT_BUFFER, 2, 0), ADDRESS(loop->va),
               loop_dw | S_3F2_CHAIN(1) | S_3F2_VALID(1), ADDRESS(exit->va),
               8 | S_3F2_CHAIN(1) | S_3F2_VALID(1));

   LAUNCH(loop, code, {count->va, generated->va});
   emit_handover(loop, mistake);
   while (loop->used_dw < loop_dw - 4)
      loop->map[loop->used_dw++] = PKT3_NOP_PAD;
   emit_chain(loop, generated->va, 8);
   emit_write(exit, count->va + 4, 1);
   emit_padding(exit, 0);

   run(loop);
   CHECK_EQUAL(count->map[0], 5);
   CHECK_EQUAL(count->map[1], 1);
}

/* The CP changes the value in a packet further on in the same buffer. */
static void
patch_ahead(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();

   emit_write(cs, cs->va + 11 * 4, 2);
   if (mistake == NO_REFETCH)
      PACKET(cs, NOP, 0);
   else if (mistake == SYNC_WITHIN_A_BUFFER)
      PACKET(cs, PFP_SYNC_ME, 0);
   else
      PACKET(cs, REWIND, 1u << 31);
   emit_write(cs, out->va, 1);

   run(cs);
   CHECK_EQUAL(out->map[0], 2);
}

static void
conditional_execution(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();

   data->map[1] = 1;
   for (unsigned i = 0; i < 2; i++) {
      PACKET(cs, COND_EXEC, ADDRESS(data->va + i * 4), 0, 5);
      emit_write(cs, data->va + 8 + i * 4, 7);
   }
   run(cs);
   CHECK_EQUAL(data->map[2], 0);
   CHECK_EQUAL(data->map[3], 7);
}

static void
emit_dma_wait(struct buffer *cs)
{
   PACKET(cs, DMA_DATA, S_501_CP_SYNC(1), 0, 0, 0, 0, 0);
}

static void
dma(unsigned mistake)
{
   struct buffer *cs = page_create(), *a = buffer_create(16384, 0), *b = buffer_create(16384, 0);
   const uint32_t to_l2 = S_501_DST_SEL(V_501_DST_ADDR_TC_L2);

   PACKET(cs, DMA_DATA, to_l2 | S_501_SRC_SEL(V_501_DATA), 0x44332211, 0, ADDRESS(a->va + 4), 9000);
   PACKET(cs, DMA_DATA, to_l2 | S_501_SRC_SEL(V_501_SRC_ADDR_TC_L2), ADDRESS(a->va + 1),
          ADDRESS(b->va), 8998 | S_415_RAW_WAIT(mistake != NO_RAW_WAIT));
   if (mistake != NO_CP_SYNC)
      emit_dma_wait(cs);
   run(cs);
   CHECK_EQUAL(a->map[2250], 0x44332211);
   CHECK_EQUAL(a->map[2251], 0);
   CHECK_EQUAL(b->map[0], 0x11000000);
   CHECK_EQUAL(b->map[2249], 0x3322);
}

static void
dispatch_overtakes_dma(UNUSED unsigned mistake)
{
   for (unsigned wait = 0; wait < 2; wait++) {
      struct buffer *cs = page_create(), *data = page_create();

      PACKET(cs, DMA_DATA,
             S_501_SRC_SEL(V_501_DATA) | S_501_DST_SEL(V_501_DST_ADDR_TC_L2) | S_501_CP_SYNC(wait),
             7, 0, ADDRESS(data->va), 4);
      LAUNCH(cs, assemble("load v1, 0, 0\n store v1, 0, 64"), {data->va});
      emit_dma_wait(cs);
      run(cs);
      CHECK_EQUAL(data->map[0], 7);
      CHECK_EQUAL(data->map[64], wait ? 7 : 0);
   }
}

/* Where waves can be saved, only PAL's wait for an end-of-pipe write works on a GFX8 compute ring.
 */
static void
partial_flush_returns_early(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();
   const uint32_t copy = COPY_DATA_SRC_SEL(COPY_DATA_TC_L2) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM);

   LAUNCH(cs, assemble("store 7, 0, 1"), {data->va});
   emit_wait_idle(cs);
   PACKET(cs, COPY_DATA, copy, ADDRESS(data->va + 4), ADDRESS(data->va + 8));

   emit_write(cs, data->va, 0);
   emit_end_of_pipe(cs, EOP_DATA_SEL_VALUE_32BIT, data->va, 1);
   emit_wait_for(cs, data->va, 1);
   PACKET(cs, COPY_DATA, copy, ADDRESS(data->va + 4), ADDRESS(data->va + 12));
   run(cs);
   CHECK_EQUAL(data->map[2], 0);
   CHECK_EQUAL(data->map[3], 7);
}

static void
privileged_waves(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const uint32_t initiator =
      emit_launch_state(cs, &(struct launch){.code = assemble("store 7, 0, 0"), {out->va}});

   SET_SH_REG(cs, R_00B848_COMPUTE_PGM_RSRC1,
              S_00B848_VGPRS(NUM_VGPRS / 4 - 1) | S_00B848_PRIV(mistake != NO_PRIV));
   PACKET(cs, DISPATCH_DIRECT, 1, 1, 1, initiator);
   run(cs);
   CHECK_EQUAL(out->map[0], 7);
}

static void
register_pairs(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const uint32_t first = (R_00B900_COMPUTE_USER_DATA_0 - SI_SH_REG_OFFSET) / 4;
   const uint32_t initiator =
      emit_launch_state(cs, &(struct launch){.code = assemble("store s3, 0, s2")});

   gpu.graphics = true;
   PACKET(cs, SET_CONTEXT_REG_PAIRS_PACKED, 2, 0 | 1 << 16, 0, 0);
   PACKET(cs, SET_SH_REG_PAIRS_PACKED, mistake == ODD_COUNT ? 3 : 4, first | (first + 1) << 16,
          ADDRESS(out->va), (first + 3) | (first + 2) << 16, 7, 5);
   PACKET(cs, DISPATCH_DIRECT, 1, 1, 1, initiator);
   run(cs);
   CHECK_EQUAL(out->map[5], 7);
}

/* The waves' scratch comes to about 6 GiB, and one of them gets the far end of it. */
static void
huge_scratch(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   struct amdgpu_gpu_info info;

   CHECK(!amdgpu_query_gpu_info(gpu.device, &info));
   LAUNCH(cs,
          assemble("setup_scratch\n v_mov_b32 v1, 8\n store_private v1, v1\n load_private v2, v1\n"
                   "store v2, 0, 0"),
          {out->va}, .threads = 128,
          .scratch = buffer_create(mistake == TOO_LARGE ? 4ull << 30 : 8ull << 30, 0),
          .scratch_wave_B = 3 << 19,
          .scratch_waves = 4092 / (gpu.gfx_level >= GFX11 ? info.num_shader_engines : 1));
   run(cs);
   CHECK_EQUAL(out->map[0], 8);
}

/* RELEASE_MEM does not hold up the CP, and its write comes after the shader's. */
static void
end_of_pipe(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create();
   struct buffer *data = buffer_create(4096, gpu.gfx_level >= GFX12 ? BUFFER_UNCACHED : 0);
   const uint32_t copy = COPY_DATA_SRC_SEL(COPY_DATA_TC_L2) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM);

   LAUNCH(cs, assemble("store 7, 0, 1"), {data->va});
   emit_end_of_pipe(cs, EOP_DATA_SEL_VALUE_32BIT, data->va, 3);
   PACKET(cs, COPY_DATA, copy, ADDRESS(data->va + 4), ADDRESS(data->va + 8));
   PACKET(cs, WAIT_REG_MEM, WAIT_REG_MEM_GREATER_OR_EQUAL | WAIT_REG_MEM_MEM_SPACE(1),
          ADDRESS(data->va), 2, UINT32_MAX, 4);
   PACKET(cs, COPY_DATA, copy, ADDRESS(data->va + 4), ADDRESS(data->va + 12));
   run(cs);
   CHECK_EQUAL(data->map[2], 0);
   CHECK_EQUAL(data->map[3], 7);
}

/* The ioctl, the CP and the shaders all read one clock. */
static void
timestamps(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   uint64_t *times = (uint64_t *)out->map;
   const char *read_clock = gpu.gfx_level >= GFX11
                               ? "s_sendmsg_rtn_b64 s[10:11], sendmsg(MSG_RTN_GET_REALTIME)"
                               : "s_memrealtime s[10:11]";

   PACKET(cs, COPY_DATA,
          COPY_DATA_SRC_SEL(COPY_DATA_TIMESTAMP) | COPY_DATA_DST_SEL(COPY_DATA_DST_MEM) |
             COPY_DATA_COUNT_SEL,
          0, 0, ADDRESS(out->va + 8));
   LAUNCH(cs,
          assemble("%s\n store s10, 0, 4\n store s11, 0, 5\n s_sleep 100\n"
                   "%s\n store s10, 0, 6\n store s11, 0, 7\n s_sleep 100",
                   read_clock, read_clock),
          {out->va});
   emit_end_of_pipe(cs, EOP_DATA_SEL_TIMESTAMP, out->va + 32, 0);

   CHECK(!amdgpu_query_info(gpu.device, AMDGPU_INFO_TIMESTAMP, 8, &times[0]));
   run(cs);
   CHECK(!amdgpu_query_info(gpu.device, AMDGPU_INFO_TIMESTAMP, 8, &times[5]));
   for (unsigned i = 0; i < 4; i++)
      CHECK(times[i] < times[i + 1] && times[i + 1] < times[i] + 1000);
   CHECK(times[4] < times[5]);

   /* It goes on while the GPU is idle. No chip's counter is slower than 25 MHz. */
   usleep(2000);
   CHECK(!amdgpu_query_info(gpu.device, AMDGPU_INFO_TIMESTAMP, 8, &times[0]));
   CHECK(times[0] >= times[5] + 49000);
}

#define SAVE_WAVES .option = "AMDGPU_SIM_SAVE_WAVES=1"

/* A shader changes the value in a packet of a buffer that the CP has entered, and of one that it
 * has not. The next job runs the second again.
 */
static void
check_stale_commands(uint32_t from_entered, uint32_t from_other)
{
   struct buffer *cs = page_create(), *entered = page_create(), *other = page_create();
   struct buffer *last = page_create(), *out = page_create();

   emit_write(other, out->va + 4, 1);
   emit_padding(other, 0);

   /* The second half of the entered page is a buffer of its own. */
   emit_write(last, out->va, 1);
   emit_chain(last, other->va, other->used_dw);
   memcpy(&entered->map[512], last->map, last->used_dw * 4);

   LAUNCH(entered, assemble("store 2, 0, 516\n store 2, 1, 4"), {entered->va, other->va});
   emit_handover(entered, 0);
   emit_chain(entered, entered->va + 2048, last->used_dw);
   emit_chain(cs, entered->va, entered->used_dw);

   run(cs);
   CHECK_EQUAL(out->map[0], from_entered);
   CHECK_EQUAL(out->map[1], from_other);

   emit_chain(cs, other->va, 8);
   run(cs);
   CHECK_EQUAL(out->map[1], 2);
}

static void
nothing_stale(UNUSED unsigned mistake)
{
   check_stale_commands(2, 2);
}

static void
entered_stale(UNUSED unsigned mistake)
{
   check_stale_commands(1, 2);
}

static void
all_stale(UNUSED unsigned mistake)
{
   check_stale_commands(1, 1);
}

const struct test_case packet_cases[] = {
   CASE(chain),
   MISTAKE(chain, UNKNOWN_PACKET, "unknown packet 0x2d (DRAW_INDEX_AUTO)"),
   MISTAKE(chain, NEVER_WRITTEN, "this memory was never written"),
   MISTAKE(chain, MISALIGNED, "is not aligned to 256 bytes"),
   MISTAKE(chain, UNPADDED, "has 5 dwords"),
   MISTAKE(chain, PAST_ITS_BUFFER, "which is not mapped"),
   MISTAKE(chain, PACKET_PAST_THE_END, "runs past the end of its command buffer"),
   MISTAKE(chain, CHAIN_NOT_LAST, "a chain must be the last packet"),
   MISTAKE(chain, CHAIN_NOT_VALID, "VALID bit is clear"),
   MISTAKE(chain, WRONG_SIZE, "has 4 dwords after its header"),
   MISTAKE(chain, CALL, "a compute ring has no IB2", .ring = COMPUTE_RING),
   MISTAKE(chain, GRAPHICS_PACKET, "does not have PFP_SYNC_ME", .ring = COMPUTE_RING),
   CASE(call, .ring = GRAPHICS_RING),
   MISTAKE(call, NESTED_CALL, "an IB2 cannot call another", .ring = GRAPHICS_RING),

   CASE(dispatch),
   MISTAKE(dispatch, REGISTER_NOT_SET, "needs COMPUTE_PGM_LO"),
   MISTAKE(dispatch, GROUP_TOO_LARGE, "cannot have 1025 threads"),
   MISTAKE(dispatch, NO_SHADER_TYPE, "needs SHADER_TYPE", .ring = GRAPHICS_RING),
   CASE(dispatch_indirect),
   MISTAKE(dispatch_indirect, NO_WRITE_BACK, "still in L2", .last_level = GFX8),
   MISTAKE(dispatch_indirect, NO_WRITE_BACK, "still in L2", .first_level = GFX12),
   MISTAKE(dispatch_indirect, NO_REFETCH, "before it was written", .ring = GRAPHICS_RING),

   CASE(generated_loop),
   MISTAKE(generated_loop, NO_WAIT, "this memory was never written"),
   MISTAKE(generated_loop, NO_WRITE_BACK, "still in L2", .last_level = GFX8),
   MISTAKE(generated_loop, NO_WRITE_BACK, "still in L2", .first_level = GFX12),
   MISTAKE(generated_loop, NO_REFETCH, "before it was written"),
   MISTAKE(generated_loop, REFETCH_TOO_EARLY, "before it was written"),
   CASE(patch_ahead),
   MISTAKE(patch_ahead, NO_REFETCH, "before it was written"),
   MISTAKE(patch_ahead, SYNC_WITHIN_A_BUFFER, "before it was written", .ring = GRAPHICS_RING),
   CASE(nothing_stale),
   CASE(entered_stale, .option = "AMDGPU_SIM_STALE=entered"),
   CASE(all_stale, .option = "AMDGPU_SIM_STALE=all"),

   CASE(conditional_execution),
   CASE(dma),
   MISTAKE(dma, NO_RAW_WAIT, "without RAW_WAIT"),
   MISTAKE(dma, NO_CP_SYNC, "no CP_SYNC has waited"),
   CASE(dispatch_overtakes_dma),
   CASE(partial_flush_returns_early, .last_level = GFX8, SAVE_WAVES),
   CASE(privileged_waves, .first_level = GFX11, SAVE_WAVES),
   MISTAKE(privileged_waves, NO_PRIV, "lacks PRIV", .first_level = GFX11, .last_level = GFX11,
           SAVE_WAVES),
   CASE(register_pairs, .first_level = GFX11, .last_level = GFX11),
   MISTAKE(register_pairs, ODD_COUNT, "not a number of pairs", .first_level = GFX11,
           .last_level = GFX11),
   CASE(huge_scratch, .first_level = GFX11),
   MISTAKE(huge_scratch, TOO_LARGE, "which is not mapped", .first_level = GFX11),
   {.name = "huge_scratch:32_bits",
    .function = huge_scratch,
    .mistake = TOO_LARGE,
    .report = "beyond a 32-bit offset",
    .first_level = GFX10_3,
    .last_level = GFX10_3},
   CASE(end_of_pipe),
   CASE(timestamps),
   {0},
};
