/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What one job leaves to the next: waves that still run, and what the caches hold. */

#include <unistd.h>

#include "cases.h"

enum {
   NO_INVALIDATION = 1,
};

enum separation {
   NOTHING,
   A_WAIT,
   A_DEPENDENCY,
   AN_UNMAPPING,
   ANOTHER_CONTEXT,
};

/* The second job counts its groups that ran before those of the first had finished. */
static unsigned
count_early_groups(enum separation separation)
{
   struct buffer *first = page_create(), *second = page_create(), *counts = page_create();
   const uint32_t second_done = syncobj_create();

   /* The first job is held until both have been submitted. */
   emit_wait_for(first, counts->va + 256, 1);
   LAUNCH(first, assemble("increment v1, 0, 0"), {counts->va}, .groups = 200);
   if (separation == A_WAIT)
      emit_wait_idle(first);
   LAUNCH(second, assemble("load_coherent v1, 0, 0\n keep_if gt, 200, v1\n increment v1, 0, 1"),
          {counts->va}, .groups = 200);
   emit_padding(second, 0);

   const uint32_t first_done = submit(first);
   if (separation == AN_UNMAPPING)
      buffer_destroy(page_create());
   if (separation == ANOTHER_CONTEXT)
      gpu_switch_context();
   CHECK(!submit_raw(second->va, second->used_dw, separation == A_DEPENDENCY ? first_done : 0,
                     second_done));
   __atomic_store_n(&counts->map[64], 1, __ATOMIC_RELEASE);

   CHECK(syncobj_wait(first_done, true));
   CHECK_EQUAL(__atomic_load_n(counts->map, __ATOMIC_RELAXED), 200);
   CHECK(syncobj_wait(second_done, true));
   return counts->map[1];
}

static void
jobs_overlap(UNUSED unsigned mistake)
{
   CHECK(count_early_groups(NOTHING) > 0);
   CHECK_EQUAL(count_early_groups(A_WAIT), 0);
   CHECK_EQUAL(count_early_groups(A_DEPENDENCY), 0);
   CHECK_EQUAL(count_early_groups(AN_UNMAPPING), 0);

   /* On the compute rings it would get a ring of its own. */
   if (gpu.graphics)
      CHECK_EQUAL(count_early_groups(ANOTHER_CONTEXT), 0);
}

/* A job ends even if nobody asks the kernel driver about it. */
static void
user_fence_is_enough(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *out = page_create();

   gpu.user_fence = page_create();
   LAUNCH(cs, assemble("store 7, 0, 0"), {out->va});
   submit(cs);
   while (!__atomic_load_n(gpu.user_fence->map, __ATOMIC_ACQUIRE))
      usleep(1000);
   CHECK_EQUAL(out->map[0], 7);
}

/* The host changes a word between two jobs that read it, with the flags that radeonsi uses. */
static void
host_changes_a_word(const char *load, unsigned caches)
{
   struct buffer *cs = page_create(), *word = page_create(), *out = page_create();
   const uint64_t reader = assemble("%s\n store v1, 1, 0", load);

   gpu.ib_flags = AMDGPU_IB_FLAG_TC_WB_NOT_INVALIDATE;
   for (unsigned value = 1; value <= 2; value++) {
      word->map[0] = value;
      emit_cache_flush(cs, caches);
      LAUNCH(cs, reader, {word->va, out->va}, .groups = 64);
      run(cs);
      CHECK_EQUAL(out->map[0], value);
   }
}

/* From GFX10 a job starts with it empty. */
static void
scalar_cache_outlasts_a_job(unsigned mistake)
{
   host_changes_a_word("s_load_dword s10, s[0:1], 0\n s_waitcnt 0\n v_mov_b32 v1, s10",
                       mistake || gpu.gfx_level >= GFX10 ? CACHE_L2 : CACHE_L2 | CACHE_SCALAR);
}

/* The fence of GFX8 invalidates it. */
static void
l2_outlasts_a_job(unsigned mistake)
{
   host_changes_a_word("load_coherent v1, 0, 0", mistake || gpu.gfx_level == GFX8 ? 0 : CACHE_L2);
}

static void
packet_writes_past_l2(unsigned mistake)
{
   struct buffer *cs = page_create(), *data = page_create();
   const uint64_t reader = assemble("load_coherent v1, 0, 0\n store v1, 0, 64");

   LAUNCH(cs, reader, {data->va});
   emit_wait_idle(cs);
   emit_write(cs, data->va, 7);
   emit_cache_flush(cs, mistake || cp_uses_l2() ? 0 : CACHE_L2);
   LAUNCH(cs, reader, {data->va});
   run(cs);
   CHECK_EQUAL(data->map[64], 7);
}

const struct test_case job_cases[] = {
   CASE(jobs_overlap),
   CASE(user_fence_is_enough),
   CASE(scalar_cache_outlasts_a_job),
   MISTAKE(scalar_cache_outlasts_a_job, NO_INVALIDATION, "the scalar cache", .last_level = GFX9),
   CASE(l2_outlasts_a_job),
   MISTAKE(l2_outlasts_a_job, NO_INVALIDATION, "L2 was not invalidated", .first_level = GFX9),
   CASE(packet_writes_past_l2),
   MISTAKE(packet_writes_past_l2, NO_INVALIDATION, "L2 was not invalidated", .last_level = GFX8),
   MISTAKE(packet_writes_past_l2, NO_INVALIDATION, "L2 was not invalidated", .first_level = GFX12),
   {0},
};
