/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Timeouts, and the kernel driver's three kinds of recovery from them. */

#include <errno.h>

#include "cases.h"

#define RESET    AMDGPU_CTX_QUERY2_FLAGS_RESET
#define GUILTY   AMDGPU_CTX_QUERY2_FLAGS_GUILTY
#define VRAMLOST AMDGPU_CTX_QUERY2_FLAGS_VRAMLOST

#define SPIN "loop: s_branch loop"

static uint64_t
state_of(amdgpu_context_handle context)
{
   uint64_t state;
   CHECK(!amdgpu_cs_query_reset_state2(context, &state));
   return state;
}

/* Waits for a job of the current context, and returns the error that the ioctl gives. */
static int
error_of(uint64_t job)
{
   struct amdgpu_cs_fence fence = {
      .context = gpu.context,
      .ip_type = gpu.graphics ? AMDGPU_HW_IP_GFX : AMDGPU_HW_IP_COMPUTE,
      .fence = job,
   };
   uint32_t expired;
   return -amdgpu_cs_query_fence_status(&fence, AMDGPU_TIMEOUT_INFINITE, 0, &expired);
}

static uint32_t
submit_write(uint64_t va)
{
   struct buffer *cs = page_create();
   emit_write(cs, va, 1);
   return submit(cs);
}

static int
submission_error(void)
{
   struct buffer *cs = page_create();
   PACKET(cs, NOP, 0, 0, 0, 0, 0, 0, 0);
   return -submit_raw(cs->va, 8, 0, 0);
}

/* The commands in `cs` hang. Their context is then lost, and a new one works. */
static void
expect_recovery(struct buffer *cs, int fence_error, uint64_t state)
{
   const bool goes_on = fence_error == ENODATA;
   struct buffer *out = page_create();

   gpu.user_fence = page_create();
   run(cs);
   CHECK_EQUAL(gpu.user_fence->map[0], goes_on ? gpu.last_job : 0);
   CHECK_EQUAL(error_of(gpu.last_job), fence_error);
   CHECK_EQUAL(state_of(gpu.context), state);
   CHECK_EQUAL(submission_error(), state & GUILTY ? ECANCELED : fence_error);

   gpu_switch_context();
   LAUNCH(cs, assemble("store 2, 0, 0"), {out->va});
   run(cs);
   CHECK_EQUAL(out->map[0], 2);
   CHECK_EQUAL(error_of(gpu.last_job), 0);
   CHECK_EQUAL(state_of(gpu.context), 0);
}

/* A context that had no part in the hang sees it too. */
static void
spin(int fence_error, uint64_t state)
{
   struct buffer *cs = page_create(), *kept = page_create();
   amdgpu_context_handle bystander = gpu.context;

   kept->map[0] = 5;
   gpu_switch_context();
   LAUNCH(cs, assemble(SPIN));
   emit_wait_idle(cs);
   emit_write(cs, kept->va + 4, 1);
   expect_recovery(cs, fence_error, state);
   CHECK_EQUAL(kept->map[1], fence_error == ENODATA);

   gpu.context = bystander;
   CHECK_EQUAL(state_of(bystander), state & ~GUILTY);
   CHECK_EQUAL(submission_error(), state & VRAMLOST ? ECANCELED : 0);
   CHECK_EQUAL(kept->map[0], state & VRAMLOST ? 0 : 5);
}

static void
soft_recovery(UNUSED unsigned mistake)
{
   spin(ENODATA, RESET);
}

static void
ring_reset(UNUSED unsigned mistake)
{
   spin(ETIME, RESET);
}

static void
full_reset(UNUSED unsigned mistake)
{
   spin(ETIME, RESET | GUILTY);
}

static void
full_reset_losing_vram(UNUSED unsigned mistake)
{
   spin(ETIME, RESET | GUILTY | VRAMLOST);
}

static void
soft_recovery_cannot_stop_a_chain(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *loop = page_create();

   emit_chain(loop, loop->va, 8);
   emit_chain(cs, loop->va, 8);
   expect_recovery(cs, ETIME, RESET);
}

/* The killed shader was to write the commands that come next. */
static void
soft_recovery_leaves_nonsense(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *generated = buffer_create(4096, BUFFER_NOT_CLEARED);

   LAUNCH(cs, assemble(SPIN));
   emit_wait_idle(cs);
   emit_chain(cs, generated->va, 8);
   expect_recovery(cs, ETIME, RESET);
}

/* Every group waits for the last one, which is never given room. */
static void
no_forward_progress(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *flag = page_create();
   const uint64_t code = assemble("s_cmp_eq_u32 s8, s2\n s_cbranch_scc0 wait\n store 1, 0, 0\n"
                                  "wait: load_coherent v1, 0, 0\n v_cmp_eq_u32 vcc, 0, v1\n"
                                  "s_cbranch_vccnz wait");

   LAUNCH(cs, code, {flag->va, 15}, .groups = 16);
   run(cs);
   CHECK_EQUAL(flag->map[0], 1);

   flag->map[0] = 0;
   LAUNCH(cs, code, {flag->va, 999}, .groups = 1000);
   expect_recovery(cs, ETIME, RESET | GUILTY);
}

/* The second of three dispatches hangs, with two more jobs waiting behind it. Returns how many of
 * the other four things happened.
 */
static unsigned
hang_with_jobs_behind(int error)
{
   struct buffer *cs = page_create(), *data = page_create();
   const uint64_t code = assemble("increment v1, 0, 1");

   emit_wait_for(cs, data->va, 1);
   for (unsigned i = 0; i < 3; i++)
      LAUNCH(cs, code, {data->va});
   submit(cs);
   submit_write(data->va + 8);
   const uint32_t last = submit_write(data->va + 12);

   __atomic_store_n(data->map, 1, __ATOMIC_RELEASE);
   CHECK(syncobj_wait(last, true));
   CHECK_EQUAL(error_of(1), error);
   return data->map[1] + data->map[2] + data->map[3];
}

/* The next job was on the ring already, so the context goes on and soon forgets the error. */
static void
soft_recovery_with_jobs_behind(UNUSED unsigned mistake)
{
   CHECK_EQUAL(hang_with_jobs_behind(ENODATA), 4);
   while (gpu.last_job < 32)
      CHECK_EQUAL(submission_error(), 0);
   CHECK_EQUAL(error_of(1), ENODATA);
   CHECK_EQUAL(submission_error(), 0);
   CHECK_EQUAL(error_of(1), 0);
}

static void
ring_reset_with_jobs_behind(UNUSED unsigned mistake)
{
   CHECK_EQUAL(hang_with_jobs_behind(ECANCELED), 1);
}

static void
full_reset_cancels_other_rings(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *flag = page_create();
   amdgpu_context_handle bystander = gpu.context;

   emit_wait_for(cs, flag->va, 1);
   submit(cs);
   gpu_switch_context();
   CHECK_EQUAL(hang_with_jobs_behind(ECANCELED), 1);

   gpu.context = bystander;
   CHECK_EQUAL(error_of(1), ECANCELED);
   CHECK_EQUAL(state_of(bystander), RESET);
}

#define TIMES_OUT(kind) .option = "AMDGPU_SIM_TIMEOUT_MS=2 AMDGPU_SIM_RECOVERY=" kind
#define HANGS(kind)     .option = "AMDGPU_SIM_HANG_DISPATCH=2 AMDGPU_SIM_RECOVERY=" kind

const struct test_case reset_cases[] = {
   CASE(soft_recovery, .report = "by killing the waves", TIMES_OUT("soft")),
   CASE(ring_reset, .report = ": s_branch", TIMES_OUT("ring")),
   CASE(full_reset, .report = "job timeout after 2 ms", TIMES_OUT("full")),
   CASE(full_reset_losing_vram, .report = "VRAM is lost", TIMES_OUT("vram")),
   CASE(soft_recovery_cannot_stop_a_chain, .report = "resetting the ring", TIMES_OUT("soft")),
   CASE(soft_recovery_leaves_nonsense, .report = "the ring hangs on this", TIMES_OUT("soft")),
   CASE(no_forward_progress, .report = "resetting the GPU", .option = "AMDGPU_SIM_TIMEOUT_MS=2"),
   CASE(soft_recovery_with_jobs_behind, .report = "job timeout after 2000 ms", HANGS("soft")),
   CASE(ring_reset_with_jobs_behind, .report = "resetting the ring", HANGS("ring")),
   CASE(full_reset_cancels_other_rings, .report = "resetting the GPU", .ring = COMPUTE_RING,
        .option = "AMDGPU_SIM_HANG_DISPATCH=2 AMDGPU_SIM_TIMEOUT_MS=100000"),
   {0},
};
