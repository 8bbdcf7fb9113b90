/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rules for shaders: their memory, their caches and the order of their waves. */

#include <string.h>

#include "cases.h"

enum {
   UNKNOWN_INSTRUCTION = 1,
   NOT_AN_INSTRUCTION,
   HIDDEN_BIT,
   HALF_OF_A_FLOAT,
   OP_SEL_TOO_EARLY,
   RESERVED_BIT,
   RESERVED_SELECTOR,
   NEGATED_INTEGER,
   UNMAPPED,
   UNLISTED,
   READ_ONLY,
   TAGGED_POINTER,
   UNSET_POINTER,
   MISALIGNED_ATOMIC,
   TOO_MANY_VGPRS,
   TRAP,
   PAST_THE_END,
   NONE_ALLOCATED,
   BUFFER_TOO_SMALL,
   TOO_FEW_WAVES,
   STRIDE_CHANGES,
   WRONG_WAVE_SIZE,
   NOTHING_IN_RANGE,
   NO_FLAT_SCRATCH,
   NO_INVALIDATION,
   NO_GL1_INVALIDATION,
   INVALIDATION_TOO_EARLY,
   RACE,
   LOAD_IN_THE_HOLE,
   STORE_IN_THE_HOLE,
   ATOMIC_IN_THE_HOLE,
};

static void
store(unsigned mistake)
{
   struct buffer *cs = page_create();
   struct buffer *out = buffer_create(4096, mistake == UNLISTED    ? BUFFER_UNLISTED
                                            : mistake == READ_ONLY ? BUFFER_READ_ONLY
                                                                   : 0);
   static const char *const first[] = {
      [UNKNOWN_INSTRUCTION] = "v_cubeid_f32 v1, v0, v0, v0",
      [NOT_AN_INSTRUCTION] = ".long 0xffffffff",
      /* s_load_dword s10, s[0:1] with bit 15, which is NV on GFX9 and reserved elsewhere. On
       * GFX12 that is a part of the opcode, and bit 19 is reserved. */
      [HIDDEN_BIT] =
         (".if gfx < 10\n .long 0xc0028280, 0\n "
          ".elseif gfx < 12\n .long 0xf4008280, 0\n .else\n .long 0xf4080280, 0\n .endif"),
      /* v_add_f32_e64 v1, v0, v0 and v_add_f16_e64 v1, v0, v0, with op_sel for the first source */
      [HALF_OF_A_FLOAT] = ".long 0xd5030801, 0x00020100",
      [OP_SEL_TOO_EARLY] = ".long 0xd5320801, 0x00020100",
      [RESERVED_BIT] = "s_sleep 0x101",
      /* v_mov_b32_sdwa v1, v0 with a dst_sel of 7 */
      [RESERVED_SELECTOR] = ".long 0x7e0202f9, 0x00060700",
      [NEGATED_INTEGER] = "v_pk_add_u16 v1, v0, v0 neg_hi:[1,0]",
      [UNMAPPED] = "store 7, 0, 1024",
      [TAGGED_POINTER] = "s_xor_b32 s1, s1, 0x40000000",
      [UNSET_POINTER] = "s_mov_b64 s[0:1], s[6:7]",
      [MISALIGNED_ATOMIC] = "s_add_u32 s0, s0, 2\n increment v1, 0, 0",
      [TOO_MANY_VGPRS] = "v_mov_b32 v32, 0",
      [TRAP] = "s_trap 2",
      [NO_FLAT_SCRATCH] = "s_mov_b64 s[0:1], src_private_base",
   };

   LAUNCH(cs, assemble("%s\n store 7, 0, 1023", first[mistake] ? first[mistake] : ""), {out->va});
   run(cs);
   CHECK_EQUAL(out->map[1023], 7);
}

/* Sixteen waves put four on each SIMD, so each may have a quarter of its registers. */
static void
largest_group(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const unsigned quarter = gpu.gfx_level == GFX11 || gpu.gfx_level == GFX12 ? 192
                            : gpu.gfx_level >= GFX10                         ? 128
                                                                             : 64;

   LAUNCH(cs, assemble("increment v1, 0, 0"), {out->va}, .threads = 1024,
          .vgprs = quarter + (mistake == TOO_MANY_VGPRS ? 4 : 0));
   run(cs);
   CHECK_EQUAL(out->map[0], 1024);
}

/* The first launch leaves values behind, which the second must not find. */
static void
poison(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const struct launch launch = {
      .code = assemble("setup_scratch\n s_mov_b32 m0, -1\n v_mov_b32 v1, 8\n"
                       "ds_read_b32 v2, v1\n load_private v3, v1\n wait\n"
                       "store v2, 0, 0\n store v3, 0, 1\n store v4, 0, 2\n store s20, 0, 3\n"
                       "ds_write_b32 v1, v1\n store_private v1, v1\n"
                       "v_mov_b32 v4, 0\n s_mov_b32 s20, 0"),
      .args = {out->va},
      .lds_B = 512,
      .scratch = buffer_create(16384, 0),
      .scratch_wave_B = 1024,
      .scratch_waves = 1,
   };

   for (unsigned i = 0; i < 2; i++) {
      emit_launch(cs, &launch);
      emit_wait_idle(cs);
   }
   run(cs);
   for (unsigned i = 0; i < 4; i++)
      CHECK_EQUAL(out->map[i], POISON);
}

/* Each thread passes its number to the thread at the other end of its group. */
static void
lds_and_barrier(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   const char *source = "s_mov_b32 m0, -1\n v_lshlrev_b32 v1, 2, v0\n ds_write_b32 v1, v0\n"
                        "wait\n s_barrier\n v_xor_b32 v1, 4092, v1\n ds_read_b32 v2, v1\n wait\n"
                        "store v2, 0, v0";

   for (unsigned wave32 = 0; wave32 <= (gpu.gfx_level >= GFX10); wave32++) {
      memset(out->map, 0, out->size_B);
      LAUNCH(cs, wave32 ? assemble_wave32("%s", source) : assemble("%s", source), {out->va},
             .groups = 5, .threads = 1024, .wave32 = wave32,
             .lds_B = mistake == PAST_THE_END ? 3584 : 4096);
      run(cs);
      for (unsigned i = 0; i < 1024; i++)
         CHECK_EQUAL(out->map[i], 1023 - i);
   }
}

/* Every thread keeps a number of its own in scratch while other waves run. */
static void
scratch(unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();
   struct launch launch = {
      .code = assemble("setup_scratch\n v_and_b32 v1, 3, v0\n v_lshlrev_b32 v1, 2, v1\n"
                       "add v1, s2, v1\n increment v2, 0, 0\n store_private v2, v1\n s_sleep 1\n"
                       "load_private v3, v1\n wait\n keep_if eq, v2, v3\n"
                       "increment v2, 0, 1"),
      .args = {out->va, mistake == PAST_THE_END ? 20 : 16},
      .groups = 50,
      .threads = 128,
      .scratch = buffer_create(mistake == BUFFER_TOO_SMALL ? 16384 : 1 << 20, 0),
      .scratch_wave_B = mistake == NONE_ALLOCATED ? 0 : 2048,
      .scratch_waves = mistake == TOO_FEW_WAVES ? 1 : 20,
   };

   const uint32_t initiator = emit_launch_state(cs, &launch);
   if (mistake == WRONG_WAVE_SIZE || mistake == NOTHING_IN_RANGE) {
      SET_SH_REG(cs, R_00B91C_COMPUTE_USER_DATA_7,
                 S_008F0C_ADD_TID_ENABLE(1) |
                    S_008F0C_INDEX_STRIDE(mistake == WRONG_WAVE_SIZE ? 2 : 3));
   }
   PACKET(cs, DISPATCH_DIRECT, launch.groups, 1, 1, initiator);
   if (mistake != STRIDE_CHANGES)
      emit_wait_idle(cs);
   launch.scratch_wave_B += 1024;
   emit_launch(cs, &launch);

   run(cs);
   CHECK_EQUAL(out->map[1], 2 * 50 * 128);
}

/* ACO leaves the descriptor as it is, and passes the wave's offset with each access. */
static void
scratch_offset_in_soffset(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();

   LAUNCH(cs,
          assemble("increment v2, 0, 0\n buffer_store_dword v2, off, s[4:7], s9 offset:4\n"
                   "s_sleep 1\n s_add_u32 s10, s9, 256\n buffer_load_dword v3, off, s[4:7], s10\n"
                   "wait\n keep_if eq, v2, v3\n increment v2, 0, 1"),
          {out->va}, .groups = 50, .threads = 64, .scratch = buffer_create(1 << 20, 0),
          .scratch_wave_B = 1024, .scratch_waves = 20);
   run(cs);
   CHECK_EQUAL(out->map[1], 50 * 64);
}

/* The second dispatch counts its groups that ran before the first had finished. */
static unsigned
count_early_groups(bool wait)
{
   struct buffer *cs = page_create(), *counts = page_create();

   LAUNCH(cs, assemble("increment v1, 0, 0"), {counts->va}, .groups = 200);
   if (wait)
      emit_wait_idle(cs);
   LAUNCH(cs, assemble("load_coherent v1, 0, 0\n keep_if gt, 200, v1\n increment v1, 0, 1"),
          {counts->va}, .groups = 200);
   run(cs);
   return counts->map[1];
}

static void
dispatches_overlap(UNUSED unsigned mistake)
{
   CHECK(count_early_groups(false) > 0);
   CHECK_EQUAL(count_early_groups(true), 0);
}

/* Many groups read a word, one changes it, and all read it again. */
static void
read_change_read(const char *load, unsigned cache, unsigned mistake)
{
   struct buffer *cs = page_create(), *word = page_create(), *out = page_create();
   const uint64_t reader = assemble("%s\n store v1, 1, s8", load);
   const unsigned gl1 = gpu.gfx_level < GFX12 ? CACHE_GL1 : 0;
   const unsigned caches = mistake == NO_INVALIDATION       ? CACHE_ALL & ~cache
                           : mistake == NO_GL1_INVALIDATION ? CACHE_ALL & ~CACHE_GL1
                                                            : cache | gl1;

   LAUNCH(cs, reader, {word->va, out->va}, .groups = 64);
   if (mistake == INVALIDATION_TOO_EARLY)
      emit_cache_flush(cs, caches);
   emit_wait_idle(cs);
   LAUNCH(cs, assemble("store 7, 0, 0"), {word->va});
   emit_wait_idle(cs);
   if (mistake != INVALIDATION_TOO_EARLY)
      emit_cache_flush(cs, caches);
   LAUNCH(cs, reader, {word->va, out->va}, .groups = 64);

   run(cs);
   for (unsigned i = 0; i < 64; i++)
      CHECK_EQUAL(out->map[i], 7);
}

static void
vector_cache(unsigned mistake)
{
   read_change_read("load v1, 0, 0", CACHE_VECTOR, mistake);
}

static void
scalar_cache(unsigned mistake)
{
   read_change_read("s_load_dword s10, s[0:1], 0\n wait\n v_mov_b32 v1, s10", CACHE_SCALAR,
                    mistake);
}

static void
caches_bypassed_or_invalidated_by_the_shader(UNUSED unsigned mistake)
{
   read_change_read("load_coherent v1, 0, 0", 0, 0);
   read_change_read("invalidate\n load v1, 0, 0", 0, 0);
   read_change_read("s_dcache_inv\n s_load_dword s10, s[0:1], 0\n wait\n v_mov_b32 v1, s10", 0, 0);
}

/* No cache can hold the word here, which a driver must not count on. */
static void
first_read(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();

   LAUNCH(cs, assemble("store 7, 0, 0"), {data->va});
   emit_wait_idle(cs);
   emit_cache_flush(cs, mistake == NO_INVALIDATION ? CACHE_GL1 : CACHE_VECTOR | CACHE_GL1);
   LAUNCH(cs, assemble("load v1, 0, 0\n store v1, 0, 1"), {data->va});
   run(cs);
   CHECK_EQUAL(data->map[1], 7);
}

/* The CP's own writes go past the shaders' caches too. */
static void
written_by_a_packet(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();
   const uint64_t reader = assemble("load v1, 0, 0\n store v1, 0, 64");

   LAUNCH(cs, reader, {data->va}, .groups = 64);
   emit_wait_idle(cs);
   emit_write(cs, data->va, 7);
   emit_cache_flush(cs, mistake == NO_INVALIDATION ? CACHE_L2 : CACHE_ALL);
   LAUNCH(cs, reader, {data->va}, .groups = 64);
   run(cs);
   CHECK_EQUAL(data->map[64], 7);
}

/* A stale line does no harm while only its other words are read. */
static void
false_sharing(UNUSED unsigned mistake)
{
   read_change_read("load v1, 0, 1\n v_or_b32 v1, 7, v1", 0, 0);
}

/* Counts the groups that see a flag, and then an old value of what was written before it. */
static unsigned
count_stale_readers(const char *acquire)
{
   struct buffer *cs = page_create(), *data = page_create();

   LAUNCH(
      cs,
      assemble("load v1, 0, 0\n increment v1, 0, 32\n v_cmp_eq_u32 vcc, 31, v1\n"
               "s_cbranch_vccz wait\n store 7, 0, 0\n store 1, 0, 64\n"
               "wait: load_coherent v1, 0, 64\n v_cmp_eq_u32 vcc, 0, v1\n s_cbranch_vccnz wait\n"
               "%s\n load v1, 0, 0\n keep_if ne, 7, v1\n increment v1, 0, 96",
               acquire),
      {data->va}, .groups = 32);
   run(cs);
   return data->map[96];
}

static void
message_passing(UNUSED unsigned mistake)
{
   CHECK_EQUAL(count_stale_readers("invalidate"), 0);
   CHECK(count_stale_readers("") > 0);
}

/* From GFX10 the two waves of a group are on different compute units. */
static void
group_spans_two_caches(UNUSED unsigned mistake)
{
   for (unsigned acquire = 0; acquire < 2; acquire++) {
      struct buffer *cs = page_create(), *data = page_create();

      LAUNCH(cs,
             assemble("load v1, 0, 0\n s_barrier\n s_mov_b64 s[10:11], exec\n keep_if eq, 0, v0\n"
                      "store 7, 0, 0\n s_mov_b64 exec, s[10:11]\n s_barrier\n"
                      "%s\n load v1, 0, 0\n add v2, 64, v0\n store v1, 0, v2",
                      acquire ? "invalidate" : ""),
             {data->va}, .threads = 128);
      run(cs);
      CHECK_EQUAL(data->map[64 + 127], acquire || gpu.gfx_level < GFX10 ? 7 : 0);
   }
}

/* The CP puts another shader in the place of one that has run. */
static void
instruction_cache(UNUSED unsigned mistake)
{
   for (unsigned invalidate = 0; invalidate < 2; invalidate++) {
      struct buffer *cs = page_create(), *out = page_create();
      const uint64_t code = assemble("store 1, 0, 0"), replacement = assemble("store 2, 0, 0");

      LAUNCH(cs, code, {out->va});
      emit_wait_idle(cs);
      PACKET(cs, DMA_DATA,
             S_501_SRC_SEL(V_501_SRC_ADDR_TC_L2) | S_501_DST_SEL(V_501_DST_ADDR_TC_L2) |
                S_501_CP_SYNC(1),
             ADDRESS(replacement), ADDRESS(code), 256);
      emit_cache_flush(cs, invalidate ? CACHE_CODE : 0);
      LAUNCH(cs, code, {out->va});
      run(cs);
      CHECK_EQUAL(out->map[0], 1 + invalidate);
   }
}

/* The second argument has lost the upper 16 bits of a high address. A scalar load does not mind. */
static void
address_hole(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();
   static const char *const last[] = {
      [LOAD_IN_THE_HOLE] = "v_mov_b32 v1, 0\n global_load_dword v1, v1, s[2:3]",
      [STORE_IN_THE_HOLE] = "store 1, 1, 2",
      [ATOMIC_IN_THE_HOLE] = "increment v1, 1, 2",
   };

   data->map[0] = 7;
   LAUNCH(cs,
          assemble("s_load_dword s10, s[2:3], 0\n s_waitcnt 0\n store s10, 0, 1\n %s",
                   mistake ? last[mistake] : ""),
          {data->va, data->va & BITFIELD64_MASK(48)});
   run(cs);
   CHECK_EQUAL(data->map[1], 7);
}

const struct test_case shader_cases[] = {
   CASE(store),
   MISTAKE(store, UNKNOWN_INSTRUCTION, "000: v_cubeid_f32 v1, v0, v0, v0"),
   MISTAKE(store, NOT_AN_INSTRUCTION, "unknown instruction 0xffffffff"),
   MISTAKE(store, HIDDEN_BIT, "bit 15 of the instruction is set",
           .gfx12_report = "bit 19 of the instruction is set"),
   MISTAKE(store, HALF_OF_A_FLOAT, "v_add_f32_e64 v1, v0, v0 op_sel:[1,0,0,0]",
           .first_level = GFX11),
   MISTAKE(store, OP_SEL_TOO_EARLY, "bit 11 of the instruction is set", .first_level = GFX10,
           .last_level = GFX10_3),
   MISTAKE(store, RESERVED_BIT, "unknown instruction s_sleep"),
   MISTAKE(store, RESERVED_SELECTOR, "unknown instruction 0x7e0202f9"),
   MISTAKE(store, NEGATED_INTEGER, "unknown instruction v_pk_add_u16", .first_level = GFX9),
   MISTAKE(store, UNMAPPED, "000, which is not mapped"),
   MISTAKE(store, UNLISTED, "ffc, whose buffer is not in the submission's list"),
   MISTAKE(store, READ_ONLY, "ffc, which is read-only"),
   MISTAKE(store, TAGGED_POINTER, "which is not a valid address"),
   MISTAKE(store, UNSET_POINTER, "user SGPRs s4 s5 s6 s7 were never set"),
   MISTAKE(store, MISALIGNED_ATOMIC, "002 is not aligned"),
   MISTAKE(store, TOO_MANY_VGPRS, "v32 is beyond the 32 VGPRs"),
   MISTAKE(store, TRAP, "the shader trapped"),

   CASE(largest_group),
   MISTAKE(largest_group, TOO_MANY_VGPRS, "VGPRs each can never start"),
   CASE(poison),
   CASE(lds_and_barrier),
   MISTAKE(lds_and_barrier, PAST_THE_END, "is beyond the 3584 bytes"),
   CASE(scratch),
   CASE(scratch_offset_in_soffset, .last_level = GFX10_3),
   MISTAKE(scratch, PAST_THE_END, "scratch offset 32 is beyond the 32 bytes"),
   MISTAKE(scratch, NONE_ALLOCATED, "the dispatch allocated none"),
   MISTAKE(scratch, BUFFER_TOO_SMALL, "which is not mapped"),
   MISTAKE(scratch, TOO_FEW_WAVES, "can never start"),
   MISTAKE(scratch, STRIDE_CHANGES, "overlaps that of a running wave"),
   MISTAKE(scratch, WRONG_WAVE_SIZE, "not a scratch descriptor for wave64", .last_level = GFX10_3),
   MISTAKE(scratch, NOTHING_IN_RANGE, "OOB_SELECT", .first_level = GFX10, .last_level = GFX10_3),
   MISTAKE(store, NO_FLAT_SCRATCH, "FLAT_SCRATCH was never", .first_level = GFX9,
           .last_level = GFX10_3),

   CASE(dispatches_overlap),
   CASE(vector_cache),
   MISTAKE(vector_cache, NO_INVALIDATION, "the vector cache was not invalidated"),
   MISTAKE(vector_cache, NO_GL1_INVALIDATION, "the GL1 cache", .first_level = GFX10,
           .last_level = GFX11_5),
   MISTAKE(vector_cache, INVALIDATION_TOO_EARLY, "stale read"),
   CASE(scalar_cache),
   MISTAKE(scalar_cache, NO_INVALIDATION, "the scalar cache was not invalidated"),
   MISTAKE(scalar_cache, NO_GL1_INVALIDATION, "the GL1 cache", .first_level = GFX10,
           .last_level = GFX11_5),
   CASE(caches_bypassed_or_invalidated_by_the_shader),
   CASE(first_read),
   MISTAKE(first_read, NO_INVALIDATION, "the vector cache was not invalidated"),
   CASE(written_by_a_packet),
   MISTAKE(written_by_a_packet, NO_INVALIDATION, "stale read"),
   CASE(false_sharing),
   CASE(message_passing),
   MISTAKE(message_passing, RACE, "stale read", .option = "AMDGPU_SIM_REPORT_RACES=1"),
   CASE(group_spans_two_caches),
   CASE(instruction_cache),

   CASE(address_hole),
   MISTAKE(address_hole, LOAD_IN_THE_HOLE, "in the address hole", .first_level = GFX9),
   MISTAKE(address_hole, STORE_IN_THE_HOLE, "in the address hole", .first_level = GFX9),
   MISTAKE(address_hole, ATOMIC_IN_THE_HOLE, "in the address hole", .first_level = GFX9),
   {0},
};
