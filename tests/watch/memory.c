/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes the mistakes that need the host's help: with sub-buffers, read-only memory and SVM. */

#include "test.h"

static const char source[] = "kernel void beyond(global char *part) { part[100] = 1; }\n"
                             "kernel void forbidden(global int *input) { input[1] = 1; }\n"
                             "kernel void past(global char *nodes) { nodes[10] = 1; }\n"
                             "kernel void follow(global int *global *link) { **link = 1; }\n"
                             "kernel void protected(global int *fixed) { *fixed = 1; }\n";

static void
run_with_svm(struct test *t, cl_program program, const char *name, void *pointer)
{
   cl_kernel kernel = test_kernel(program, name);

   CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, pointer));
   test_run(t, kernel, 1, 1);
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   cl_mem whole = test_buffer(&t, 4096);
   cl_mem part =
      clCreateSubBuffer(whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &(cl_buffer_region){0, 100}, NULL);
   test_run(&t, TEST_KERNEL(program, "beyond", part), 1, 1);

   /* The checker has left the store out. */
   CHECK_EQ(test_read_int(&t, whole, 25), 0);

   cl_mem input = clCreateBuffer(t.context, CL_MEM_READ_ONLY, 8, NULL, NULL);
   test_run(&t, TEST_KERNEL(program, "forbidden", input), 1, 1);
   CHECK_EQ(test_read_int(&t, input, 1), 1);

   char *nodes = clSVMAlloc(t.context, 0, 13, 0);
   run_with_svm(&t, program, "past", nodes + 2);
   run_with_svm(&t, program, "past", nodes + 3);

   void **link = clSVMAlloc(t.context, CL_MEM_SVM_FINE_GRAIN_BUFFER, sizeof(*link), 0);
   *link = clSVMAlloc(t.context, 0, 4, 0);
   run_with_svm(&t, program, "follow", link);
   clSVMFree(t.context, *link);
   for (unsigned i = 0; i < 5000; i++)
      CHECK(clSVMAlloc(t.context, 0, 4, 0));
   run_with_svm(&t, program, "follow", link);

   run_with_svm(&t, program, "protected", clSVMAlloc(t.context, CL_MEM_READ_ONLY, 4, 0));
   return test_pass();
}
