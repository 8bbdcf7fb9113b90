/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the simulator does in the kernel driver's place. */

#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <xf86drm.h>

#include "cases.h"

static int64_t
deadline_in(int64_t ns)
{
   struct timespec now;
   clock_gettime(CLOCK_MONOTONIC, &now);
   return now.tv_sec * 1000000000ll + now.tv_nsec + ns;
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

/* Only the pages that are used take up memory. */
static void
huge_buffer(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *huge = buffer_create(8ull << 30, BUFFER_NOT_CLEARED);
   const uint64_t far_B = 5ull << 30;
   struct rusage usage;

   huge->map[far_B / 4] = 77;
   LAUNCH(cs, assemble("load v1, 0, 0\n store v1, 1, 0"), {huge->va + far_B, huge->va});
   run(cs);
   CHECK_EQUAL(huge->map[0], 77);
   CHECK_EQUAL(huge->map[huge->size_B / 4 - 1], POISON);
   CHECK(!getrusage(RUSAGE_SELF, &usage) && usage.ru_maxrss < 512 * 1024);
}

/* Each has its own instruction set, handles and addresses. */
static void
two_gpus(UNUSED unsigned mistake)
{
   struct buffer *outs[2];
   drmDevicePtr devices[3];

   CHECK_EQUAL(drmGetDevices2(0, devices, ARRAY_SIZE(devices)), 2);
   CHECK(devices[0]->deviceinfo.pci->device_id != devices[1]->deviceinfo.pci->device_id);

   for (unsigned i = 0; i < 2; i++) {
      struct buffer *cs = page_create(), *out = outs[i] = page_create();

      LAUNCH(cs, assemble("store %u, 0, 0", 5 + i), {out->va});
      run(cs);

      /* The shader's buffer is the one after these. */
      for (struct buffer *buffer = cs; buffer <= out + 1; buffer++)
         buffer->flags |= BUFFER_UNLISTED;
      gpu_open_node("/dev/dri/renderD129");
      gpu.gfx_level = GFX11;
      gpu.processor = "gfx1100";
   }
   CHECK_EQUAL(outs[0]->map[0], 5);
   CHECK_EQUAL(outs[1]->map[0], 6);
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
longest_buffer_list(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create();

   emit_write(cs, cs->va + 2048, 1);
   gpu.min_list_length = 128 * 1024;
   run(cs);
   gpu.min_list_length++;
   CHECK(submit_raw(cs->va, cs->used_dw, 0, 0) == -EINVAL);
}

static void
fences_wait_for_the_job(UNUSED unsigned mistake)
{
   struct buffer *cs = page_create(), *flag = page_create();
   bool busy;

   emit_wait_for(cs, flag->va, 1);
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

   emit_wait_for(first, flag->va, 1);
   emit_write(first, flag->va + 4, 9);
   const uint32_t done = submit(first);

   gpu_switch_context();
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

   emit_wait_for(first, flag->va, 1);
   emit_write(first, flag->va + 4, 1);
   const uint32_t first_done = submit(first);

   gpu_switch_context();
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
   emit_wait_for(cs, flag->va, 1);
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
      if (i == 0)
         emit_wait_idle(cs);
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

const struct test_case kernel_cases[] = {
   CASE(new_buffers),
   CASE(huge_buffer, .first_level = GFX10_3),
   CASE(user_memory),
   CASE(longest_buffer_list, .last_level = GFX8),
   CASE(two_gpus, .first_level = GFX9, .last_level = GFX9, .ring = COMPUTE_RING,
        .option = "AMDGPU_GPU_ID=vega10,navi31"),
   CASE(fences_wait_for_the_job),
   CASE(rings_run_at_once, .ring = COMPUTE_RING),
   CASE(dependencies_hold_a_job),
   CASE(buffers_outlive_their_handles),
   CASE(exit_with_work_in_flight),
   CASE(injected_allocation_failure, .report = "injected a failure of allocation 3",
        .option = "AMDGPU_SIM_FAIL_ALLOCATION=3"),
   CASE(injected_submission_failure, .report = "injected a failure of submission 3",
        .option = "AMDGPU_SIM_FAIL_SUBMISSION=2 AMDGPU_SIM_FAULT_LENGTH=2"),
   CASE(known_totals),
   CASE(order_of_waves),
   CASE(no_leaks, .last_level = GFX8),
   {0},
};
