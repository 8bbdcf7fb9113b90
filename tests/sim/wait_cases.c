/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The rules of s_waitcnt. Each shader is right as written, and its mistake weakens one wait. */

#include "cases.h"

enum {
   WEAK_WAIT = 1,
};

#define IN_USE(reg, counter, gfx12_counter)                                                        \
   reg " is used while it is being loaded: no s_waitcnt " counter,                                 \
      .gfx12_report = reg " is used while it is being loaded: no s_wait_" gfx12_counter

/* v[2:3] points at the numbers 10 and 11, v[4:5] at the second, and LDS has 12 at v6. */
#define SETUP                                                                                      \
   "s_mov_b32 m0, -1\n locate 1, 0\n v_mov_b32 v2, v30\n v_mov_b32 v3, v31\n"                      \
   "add v4, 4, v2\n v_mov_b32 v5, v3\n v_mov_b32 v6, 0\n v_mov_b32 v7, 12\n"                       \
   "ds_write_b32 v6, v7\n s_waitcnt 0\n"

/* Runs the code around one of the two waits in two lanes, and checks v1 of the first. */
static void
run_with_wait(unsigned mistake, const char *before, const char *wait, const char *weak_wait,
              const char *after, uint32_t expected)
{
   struct buffer *cs = page_create(), *out = page_create(), *in = page_create();

   in->map[0] = 10;
   in->map[1] = 11;
   LAUNCH(cs,
          assemble(SETUP "%s\n %s\n %s\n s_waitcnt 0\n s_mov_b64 exec, 1\n store v1, 0, 0", before,
                   mistake ? weak_wait : wait, after),
          {out->va, in->va}, .threads = 2, .lds_B = 512);
   run(cs);
   CHECK_EQUAL(out->map[0], expected);
}

static void
vector_loads_return_in_order(unsigned mistake)
{
   run_with_wait(mistake, "flat_load_dword v8, v[2:3]\n flat_load_dword v9, v[4:5]", "wait_loads 1",
                 "wait_loads 2\n wait_lds 0", "v_mov_b32 v1, v8", 10);
}

/* From GFX9 the count has more than four bits, in two fields until GFX11. */
static void
many_vector_loads(unsigned mistake)
{
   run_with_wait(mistake,
                 "flat_load_dword v8, v[2:3]\n .set to, 9\n .rept 17\n"
                 "flat_load_dword v[to], v[4:5]\n .set to, to + 1\n .endr",
                 "wait_loads 17", "wait_loads 18", "v_mov_b32 v1, v8", 10);
}

/* Only before GFX10 does a store take a place in the queue of the loads. */
static void
store_behind_a_load(unsigned mistake)
{
   run_with_wait(mistake, "flat_load_dword v8, v[2:3]\n flat_store_dword v[4:5], v7",
                 gpu.gfx_level < GFX10   ? "wait_loads 1"
                 : gpu.gfx_level < GFX12 ? "s_waitcnt_vmcnt null, 0"
                                         : "s_wait_loadcnt_dscnt 0x3f",
                 gpu.gfx_level < GFX10 ? "wait_loads 2" : "wait_loads 1", "v_mov_b32 v1, v8", 10);
}

static void
atomic_result(unsigned mistake)
{
   run_with_wait(mistake, "fetch_add v8, v[2:3], v7", "wait_loads 0", "",
                 "v_readfirstlane_b32 s10, v8\n v_mov_b32 v1, s10", 10);
}

static void
lds_loads_return_in_order(unsigned mistake)
{
   run_with_wait(mistake, "ds_read_b32 v8, v6\n ds_swizzle_b32 v9, v7", "wait_lds 1",
                 "wait_loads 0\n wait_lds 2", "v_mov_b32 v1, v8", 12);
}

static void
scalar_loads_return_in_any_order(unsigned mistake)
{
   run_with_wait(mistake, "s_load_dwordx2 s[10:11], s[2:3], 0\n s_load_dword s12, s[2:3], 0",
                 "wait_scalars 0", "wait_scalars 1", "v_mov_b32 v1, s11", 11);
}

/* The scalar load may be the one that has returned, where the two share a counter. */
static void
scalar_load_behind_an_lds_load(unsigned mistake)
{
   run_with_wait(mistake, "ds_read_b32 v8, v6\n s_load_dword s12, s[2:3], 0", "wait_lds 0",
                 "wait_lds 1", "v_mov_b32 v1, v8", 12);
}

static void
flat_load_from_lds(unsigned mistake)
{
   run_with_wait(mistake,
                 "s_mov_b64 s[10:11], src_shared_base\n v_mov_b32 v7, s11\n"
                 "flat_load_dword v8, v[6:7]",
                 "wait_lds 0", "wait_loads 0", "v_mov_b32 v1, v8", 12);
}

static void
overwriting_a_result(unsigned mistake)
{
   run_with_wait(mistake, "flat_load_dword v1, v[2:3]", "wait_loads 0", "", "v_mov_b32 v1, 5", 5);
}

static void
two_queues_load_one_register(unsigned mistake)
{
   run_with_wait(mistake, "flat_load_dword v1, v[2:3]", "wait_loads 0", "", "ds_read_b32 v1, v6",
                 12);
}

static void
implicit_vcc(unsigned mistake)
{
   run_with_wait(mistake, "v_mov_b32 v1, 1\n s_load_dwordx2 vcc, s[2:3], 0", "wait_scalars 0", "",
                 "s_cbranch_vccnz skip\n v_mov_b32 v1, 2\n skip:", 1);
}

/* The other side of a branch may use the register at once. */
static void
other_lanes(unsigned mistake)
{
   run_with_wait(mistake, "s_mov_b64 exec, 1\n flat_load_dword v1, v[2:3]", "s_mov_b64 exec, 2",
                 "s_mov_b64 exec, 3", "v_mov_b32 v1, 5", 10);
}

/* Each thread stores its number, and loads that of the thread at the other end of its group. */
static void
pass_across_a_barrier(const char *store, const char *wait, const char *load)
{
   struct buffer *cs = page_create(), *out = page_create(), *data = page_create();

   LAUNCH(cs,
          assemble("s_mov_b32 m0, -1\n v_xor_b32 v1, 255, v0\n %s\n %s\n s_barrier\n invalidate\n"
                   "%s\n s_waitcnt 0\n s_barrier\n store v2, 0, v0",
                   store, wait, load),
          {out->va, data->va}, .threads = 256, .lds_B = 1024);
   run(cs);
   for (unsigned i = 0; i < 256; i++)
      CHECK_EQUAL(out->map[i], 255 - i);
}

static void
lds_store_before_a_barrier(unsigned mistake)
{
   pass_across_a_barrier("v_lshlrev_b32 v2, 2, v0\n ds_write_b32 v2, v0",
                         mistake ? "" : "wait_lds 0",
                         "v_lshlrev_b32 v2, 2, v1\n ds_read_b32 v2, v2");
}

/* Before GFX10 a group has one compute unit, which keeps its accesses in order. */
static void
global_store_before_a_barrier(unsigned mistake)
{
   pass_across_a_barrier("locate 1, v0\n flat_store_dword v[30:31], v0",
                         gpu.gfx_level < GFX10 ? ""
                         : mistake             ? "wait_loads 0\n wait_lds 0"
                                               : "wait_stores",
                         "load v2, 1, v1");
}

/* A barrier that protects LDS alone need not wait for a store that nobody reads. */
static void
unread_store_before_a_barrier(UNUSED unsigned mistake)
{
   pass_across_a_barrier("locate 1, v0\n flat_store_dword v[30:31], v0", "",
                         "add v2, 64, v1\n v_or_b32 v2, 512, v2\n load v2, 1, v2\n"
                         "v_mov_b32 v2, v1");
}

/* Group 0 stores a word and raises a flag; the others read the word once they see the flag. */
static void
store_before_a_flag(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();

   LAUNCH(
      cs,
      assemble("s_cmp_eq_u32 s8, 0\n s_cbranch_scc0 poll\n"
               "locate 0, 0\n v_mov_b32 v1, 7\n flat_store_dword v[30:31], v1\n %s\n"
               "locate 0, 32\n flat_store_dword v[30:31], v1\n"
               ".rept 100\n s_sleep 1\n .endr\n s_endpgm\n"
               "poll: load_coherent v1, 0, 32\n v_cmp_eq_u32 vcc, 0, v1\n s_cbranch_vccnz poll\n"
               "invalidate\n load v1, 0, 0\n add v2, 64, s8\n store v1, 0, v2",
               mistake ? "" : "wait"),
      {data->va}, .groups = 16);
   run(cs);
   for (unsigned i = 1; i < 16; i++)
      CHECK_EQUAL(data->map[64 + i], 7);
}

#define RIGHT_AND_WRONG(test, report, ...)                                                         \
   CASE(test, __VA_ARGS__), MISTAKE(test, WEAK_WAIT, report, __VA_ARGS__)

const struct test_case wait_cases[] = {
   RIGHT_AND_WRONG(vector_loads_return_in_order, IN_USE("v8", "vmcnt", "loadcnt")),
   RIGHT_AND_WRONG(many_vector_loads, IN_USE("v8", "vmcnt", "loadcnt"), .first_level = GFX9),
   RIGHT_AND_WRONG(store_behind_a_load, IN_USE("v8", "vmcnt", "loadcnt")),
   RIGHT_AND_WRONG(atomic_result, IN_USE("v8", "vmcnt", "loadcnt")),
   RIGHT_AND_WRONG(lds_loads_return_in_order, IN_USE("v8", "lgkmcnt", "dscnt")),
   RIGHT_AND_WRONG(scalar_loads_return_in_any_order, IN_USE("s11", "lgkmcnt", "kmcnt")),
   RIGHT_AND_WRONG(scalar_load_behind_an_lds_load, IN_USE("v8", "lgkmcnt", "dscnt")),
   RIGHT_AND_WRONG(flat_load_from_lds, IN_USE("v8", "lgkmcnt", "dscnt"), .first_level = GFX9),
   RIGHT_AND_WRONG(overwriting_a_result, IN_USE("v1", "vmcnt", "loadcnt")),
   RIGHT_AND_WRONG(two_queues_load_one_register, IN_USE("v1", "vmcnt", "loadcnt")),
   RIGHT_AND_WRONG(implicit_vcc, IN_USE("s106", "lgkmcnt", "kmcnt")),
   RIGHT_AND_WRONG(other_lanes, IN_USE("v1", "vmcnt", "loadcnt")),

   CASE(lds_store_before_a_barrier),
   MISTAKE(lds_store_before_a_barrier, WEAK_WAIT, "which no s_waitcnt lgkmcnt covered",
           .gfx12_report = "which no s_wait_dscnt covered"),
   CASE(global_store_before_a_barrier),
   MISTAKE(global_store_before_a_barrier, WEAK_WAIT, "which no s_waitcnt vscnt covered",
           .gfx12_report = "which no s_wait_storecnt covered", .first_level = GFX10),
   CASE(unread_store_before_a_barrier),
   RIGHT_AND_WRONG(store_before_a_flag, "may overtake another wave's store",
                   .option = "AMDGPU_SIM_REPORT_RACES=1"),
   {0},
};
