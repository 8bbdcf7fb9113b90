/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A heap of shared virtual memory holds many small allocations and a few huge ones, keeps them
 * apart and aligned, and does not run out of addresses as they come and go.
 */

#include <stdint.h>

#include "test.h"

/* More than a submission may list, if each were a buffer of the kernel driver's. */
#define NODES 140000

static const char source[] = "kernel void count(global ulong *node, global int *out)\n"
                             "{\n"
                             "   for (*out = 0; node; ++*out)\n"
                             "      node = (global ulong *)*node;\n"
                             "}\n";

/* One node in 64 is coarse-grained, as those take a command to write. The kernel is given only the
 * head. */
static void
check_long_list(struct test *t, cl_kernel count)
{
   static void *nodes[NODES];
   cl_mem out = test_buffer(t, sizeof(cl_int));
   void *head = NULL;

   for (unsigned i = 0; i < NODES; head = nodes[i++]) {
      const bool is_fine = i % 64;

      nodes[i] = clSVMAlloc(t->context, is_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, 24, 0);
      CHECK(nodes[i]);
      if (is_fine)
         *(void **)nodes[i] = head;
      else
         CHECK_CL(clEnqueueSVMMemFill(t->queue, nodes[i], &head, sizeof(head), sizeof(head), 0,
                                      NULL, NULL));
   }

   CHECK_CL(clSetKernelArgSVMPointer(count, 0, head));
   test_set_arg(count, 1, out);
   test_run(t, count, 1, 1);
   CHECK_EQ(test_read_int(t, out, 0), NODES);

   for (unsigned i = 0; i < NODES; i++)
      clSVMFree(t->context, nodes[i]);
   CHECK_CL(clReleaseMemObject(out));
}

static uint8_t
read_byte(struct test *t, const uint8_t *pointer)
{
   uint8_t value;

   CHECK_CL(clEnqueueSVMMemcpy(t->queue, CL_TRUE, &value, pointer, 1, 0, NULL, NULL));
   return value;
}

/* Each allocation has its number at both ends, which a neighbour that overlapped would change. */
static void
check_sizes_and_alignments(struct test *t)
{
   struct {
      uint8_t *start;
      size_t size_B;
   } live[64] = {0};
   unsigned seed = test_setting("DEVENQ_TEST_SEED", 0);

   for (unsigned turn = 0; turn < 6 * ARRAY_SIZE(live); turn++) {
      const uint8_t i = rand_r(&seed) % ARRAY_SIZE(live);
      const cl_uint align_B = 1u << rand_r(&seed) % 14 >> 1;

      if (live[i].start) {
         CHECK_EQ(read_byte(t, live[i].start), i);
         CHECK_EQ(read_byte(t, live[i].start + live[i].size_B - 1), i);
         clSVMFree(t->context, live[i].start);
      }

      live[i].size_B = 1 + rand_r(&seed) % (1 << rand_r(&seed) % 24);
      live[i].start = clSVMAlloc(t->context, turn % 2 ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0,
                                 live[i].size_B, align_B);
      CHECK(live[i].start);
      CHECK_EQ((uintptr_t)live[i].start % (align_B > 128 ? align_B : 128), 0);

      for (unsigned end = 0; end < 2; end++) {
         CHECK_CL(clEnqueueSVMMemFill(t->queue, live[i].start + end * (live[i].size_B - 1), &i, 1,
                                      1, 0, NULL, NULL));
      }
   }
}

/* This goes through twice the address space of GFX8, beside allocations that stay. */
static void
check_churn(struct test *t)
{
   for (unsigned i = 0; i < 4; i++)
      CHECK(clSVMAlloc(t->context, 0, 512 << 20, 0));

   for (unsigned i = 0; i < 4096; i++) {
      void *block = clSVMAlloc(t->context, 0, 32 << 20, 0);

      CHECK(block);
      clSVMFree(t->context, block);
   }
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_kernel count = test_kernel(program, "count");

   check_long_list(&t, count);
   check_sizes_and_alignments(&t);
   check_churn(&t);

   CHECK_CL(clReleaseKernel(count));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
