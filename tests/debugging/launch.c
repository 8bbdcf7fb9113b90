/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: launch SOURCE OPTIONS KERNEL NUMBER [TEXT]
 *
 * Launches one work-item on a buffer of ten ints, and a second launch that waits for it. Prints how
 * they ended, and whether the context's callback was given the text. If DEVENQ_TEST_SVM is set, the
 * first launch gets an allocation of that many ints instead, from between two others.
 */

#include "test.h"

int
main(int argc, char **argv)
{
   CHECK(argc >= 5);

   struct test t = test_open();
   cl_command_queue device_queue = test_device_queue(&t, 16384, true);
   char *source = test_read_file(argv[1]);
   cl_program program = test_build(&t, source, argv[2]);
   cl_mem out = test_buffer(&t, 10 * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, argv[3], out);
   cl_kernel counter = TEST_KERNEL(program, "count", out);
   const cl_int number = strtol(argv[4], NULL, 0), zero = 0;
   cl_event second;

   const size_t svm_B = test_setting("DEVENQ_TEST_SVM", 0) * sizeof(cl_int);
   for (unsigned i = 0; svm_B && i < 3; i++) {
      void *ints = clSVMAlloc(t.context, 0, svm_B, 0);
      if (i == 1)
         CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, ints));
   }

   test_set_arg(kernel, 1, number);
   test_set_arg(counter, 1, zero);

   cl_event first = test_launch(t.queue, kernel, 1, 1);
   CHECK_CL(
      clEnqueueNDRangeKernel(t.queue, counter, 1, NULL, &(size_t){1}, NULL, 1, &first, &second));

   const cl_int second_status = test_wait(second);
   printf("statuses %d %d\n", test_wait(first), second_status);
   if (argc > 5 && test_was_notified(argv[5]))
      puts("notified");

   TEST_RELEASE(clReleaseKernel, kernel, counter);
   clReleaseMemObject(out);
   clReleaseProgram(program);
   clReleaseCommandQueue(device_queue);
   free(source);
   test_close(&t);
   return EXIT_SUCCESS;
}
