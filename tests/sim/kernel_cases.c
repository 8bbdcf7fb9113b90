/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the simulator does in the kernel driver's place. */

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <xf86drm.h>

#include "cases.h"

static void
emit_wait_for_flag(struct buffer *cs, const struct buffer *flag)
{
   PACKET(cs, WAIT_REG_MEM, WAIT_REG_MEM_EQUAL | WAIT_REG_MEM_MEM_SPACE(1), ADDRESS(flag->va), 1,
          UINT32_MAX, 4);
}

static int64_t
deadline_in(int64_t ns)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return now.tv_sec * 1000000000ll + now.tv_nsec + ns;
}

static void
switch_context(void)
{
   CHECK(!amdgpu_cs_ctx_create(gpu.device, &gpu.context));
}

static void
new_buffers(UNUSED unsigned mistake)
{
   struct buffer *dirty = buffer_create(1 << 20, 0);
   dirty->map[5] = 5;
   buffer_destroy(dirty);

   CHECK_EQUAL(buffer_create(1 << 20, 0)->map[5], 0);
   CHECK_EQUAL(buffer_create(1 << 20, BUFFER_NOT_CLEARED)->map[(1 << 18) - 1], POISON);
}

static void
user_memory(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *user = buffer_create(8192, BUFFER_USER_MEMORY);

   user->map[0] = 77;
   LAUNCH(cs, assemble("load v1, 0, 0\n store v1, 0, 2000"), {user->va});
   run(cs);
   CHECK_EQUAL(user->map[2000], 77);
}

static void
fences_wait_for_the_job(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *flag = page_create();
   bool busy;

   emit_wait_for_flag(cs, flag);
   emit_write(cs, flag->va + 4, 9);
   uint32_t done = submit(cs);

   CHECK(!syncobj_wait(done, false));
   CHECK(drmSyncobjWait(gpu.fd, &done, 1, deadline_in(1000000), 0, NULL) == -ETIME);
   CHECK(!amdgpu_bo_wait_for_idle(flag->bo, 0, &busy) && busy);

   __atomic_store_n(flag->map, 1, __ATOMIC_RELEASE);
   CHECK(!amdgpu_bo_wait_for_idle(flag->bo, AMDGPU_TIMEOUT_INFINITE, &busy) && !busy);
   CHECK(syncobj_wait(done, false));
   CHECK_EQUAL(flag->map[1], 9);
}

/* The first job can finish only after a later one has started. */
static void
rings_run_at_once(UNUSED unsigned mistake)
{
   struct buffer *first = page_create(), *second = page_create(), *flag = page_create();

   emit_wait_for_flag(first, flag);
   emit_write(first, flag->va + 4, 9);
   const uint32_t done = submit(first);

   switch_context();
   emit_write(second, flag->va, 1);
   submit(second);

   CHECK(syncobj_wait(done, true));
   CHECK_EQUAL(flag->map[1], 9);
}

static void
dependencies_hold_a_job(UNUSED unsigned mistake)
{
   struct buffer *first = page_create(), *second = page_create(), *flag = page_create();
   const uint32_t second_done = syncobj_create();

   emit_wait_for_flag(first, flag);
   emit_write(first, flag->va + 4, 1);
   const uint32_t first_done = submit(first);

   switch_context();
   emit_write(second, flag->va + 4, 2);
   emit_padding(second, 0);
   CHECK(!submit_raw(second->va, second->used_dw, first_done, second_done));

   CHECK(drmSyncobjWait(gpu.fd, (uint32_t[]){second_done}, 1, deadline_in(10000000), 0, NULL) ==
         -ETIME);
   __atomic_store_n(flag->map, 1, __ATOMIC_RELEASE);
   CHECK(syncobj_wait(second_done, true));
   CHECK_EQUAL(flag->map[1], 2);
}

static void
buffers_outlive_their_handles(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *flag = page_create(), *input = page_create();

   input->map[0] = 31;
   emit_wait_for_flag(cs, flag);
   LAUNCH(cs, assemble("load v1, 0, 0\n store v1, 1, 1"), {input->va, flag->va});
   const uint32_t done = submit(cs);

   buffer_destroy(input);
   page_create()->map[0] = 32;
   __atomic_store_n(flag->map, 1, __ATOMIC_RELEASE);
   CHECK(syncobj_wait(done, true));
   CHECK_EQUAL(flag->map[1], 31);
}

static void
exit_with_work_in_flight(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create();

   LAUNCH(cs, assemble("loop: s_branch loop"));
   CHECK(!syncobj_wait(submit(cs), false));
}

/* After the commands in `cs` hang, their context is lost and a new one works. */
static void
expect_reset(struct buffer *cs)
{
   struct buffer *out = page_create();
   uint64_t state;

   emit_wait_idle(cs);
   emit_write(cs, out->va, 1);
   run(cs);
   CHECK_EQUAL(out->map[0], 0);

   CHECK(!amdgpu_cs_query_reset_state2(gpu.context, &state));
   CHECK_EQUAL(state, AMDGPU_CTX_QUERY2_FLAGS_RESET | AMDGPU_CTX_QUERY2_FLAGS_GUILTY);
   CHECK(submit_raw(cs->va, 8, 0, 0) == -ECANCELED);

   switch_context();
   LAUNCH(cs, assemble("store 2, 0, 0"), {out->va});
   run(cs);
   CHECK_EQUAL(out->map[0], 2);
}

static void
timeout_in_a_shader(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create();

   LAUNCH(cs, assemble("loop: s_branch loop"));
   expect_reset(cs);
}

static void
timeout_in_a_chain(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *loop = page_create();

   emit_chain(loop, loop->va, 8);
   emit_chain(cs, loop->va, 8);
   run(cs);
   CHECK(submit_raw(cs->va, 8, 0, 0) == -ECANCELED);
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
   expect_reset(cs);
}

static void
injected_hang(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *count = page_create();
   const uint64_t code = assemble("increment v1, 0, 0");

   for (unsigned i = 0; i < 3; i++) {
      LAUNCH(cs, code, {count->va});
      emit_wait_idle(cs);
   }
   expect_reset(cs);
   CHECK_EQUAL(count->map[0], 1);
}

static void
injected_allocation_failure(UNUSED unsigned mistake)
{
   struct amdgpu_bo_alloc_request request = {
      .alloc_size = 4096,
      .preferred_heap = AMDGPU_GEM_DOMAIN_GTT,
   };
   amdgpu_bo_handle bo;

   for (unsigned i = 1; i <= 5; i++)
      CHECK(amdgpu_bo_alloc(gpu.device, &request, &bo) == (i == 3 ? -ENOMEM : 0));
}

static void
injected_submission_failure(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create();

   PACKET(cs, NOP, 0, 0, 0, 0, 0, 0, 0);
   for (unsigned i = 1; i <= 4; i++)
      CHECK(submit_raw(cs->va, 8, 0, 0) == (i == 2 || i == 3 ? -EINVAL : 0));
}

/* The launcher's test checks what this is counted as. */
static void
known_totals(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *count = page_create();
   const uint64_t code = assemble("increment v1, 0, 0");

   for (unsigned i = 0; i < 2; i++) {
      LAUNCH(cs, code, {count->va}, .groups = 5, .threads = 100);
      PACKET(cs, DISPATCH_DIRECT, 0, 1, 1, S_00B800_COMPUTE_SHADER_EN(1));
      run(cs);
   }
   CHECK_EQUAL(count->map[0], 1000);
}

/* Prints the order in which the waves got to run, for the launcher's test to compare. */
static void
order_of_waves(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *count = page_create(), *order = page_create();
   uint32_t seen = 0;

   LAUNCH(cs, assemble("increment v1, 0, 0\n store s8, 1, v1"), {count->va, order->va},
          .groups = 32);
   run(cs);
   for (unsigned i = 0; i < 32; i++) {
      fprintf(stderr, "%u ", order->map[i]);
      seen |= 1u << order->map[i];
   }
   CHECK_EQUAL(seen, UINT32_MAX);
}

static uint64_t
pages_in_use(void)
{
   FILE *file = fopen("/proc/self/statm", "r");
   char line[128] = "";

   CHECK(file && fgets(line, sizeof(line), file));
   fclose(file);
   return strtoull(line, NULL, 10);
}

static void
no_leaks(UNUSED unsigned mistake)
{
   const uint64_t code = assemble("store s2, 0, 0");
   uint64_t heap_B = 0, pages = 0;

   for (unsigned i = 0; i < 100 + 10000; i++) {
      if (i == 100) {
         pages = pages_in_use();
         heap_B = mallinfo2().uordblks;
      }

      struct buffer *cs = page_create(), *out = buffer_create(4096, BUFFER_NOT_CLEARED);
      LAUNCH(cs, code, {out->va, i});
      run(cs);
      CHECK_EQUAL(out->map[0], i);
      buffer_destroy(out);
      buffer_destroy(cs);
   }

   /* The smallest allocation, lost once a launch, would come to 320,000 bytes. */
   CHECK(mallinfo2().uordblks < heap_B + 16384);
   CHECK(pages_in_use() < pages + 256);
}

#define SHORT_TIMEOUT .option = "AMDGPU_SIM_TIMEOUT_MS=2"

const struct test_case kernel_cases[] = {
   CASE(new_buffers),
   CASE(user_memory),
   CASE(fences_wait_for_the_job),
   CASE(rings_run_at_once, .ring = COMPUTE_RING),
   CASE(dependencies_hold_a_job),
   CASE(buffers_outlive_their_handles),
   CASE(exit_with_work_in_flight),
   CASE(timeout_in_a_shader, .report = ": s_branch", SHORT_TIMEOUT),
   CASE(timeout_in_a_chain, .report = "job timeout after 2 ms", SHORT_TIMEOUT),
   CASE(no_forward_progress, .report = "job timeout", SHORT_TIMEOUT),
   CASE(injected_hang, .report = "job timeout", .option = "AMDGPU_SIM_HANG_DISPATCH=2"),
   CASE(injected_allocation_failure, .report = "injected a failure of allocation 3",
        .option = "AMDGPU_SIM_FAIL_ALLOCATION=3"),
   CASE(injected_submission_failure, .report = "injected a failure of submission 3",
        .option = "AMDGPU_SIM_FAIL_SUBMISSION=2 AMDGPU_SIM_FAULT_LENGTH=2"),
   CASE(known_totals),
   CASE(order_of_waves),
   CASE(no_leaks, .last_level = GFX8),
   {0},
};
