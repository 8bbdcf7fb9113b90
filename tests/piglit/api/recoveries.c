/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A launch that the kernel driver ends has failed, however the driver recovers. After
 * a soft recovery the command processor goes on, so a tree looks as if it were done.
 * A new context then works, even if the reset has wiped the GPU's memory.
 */

//! also ring full vram

#include <unistd.h>

#include "test.h"

static const char *const source =
   "kernel void plain(volatile global int *out, int hangs)\n"
   "{\n"
   "   while (hangs && !out[1])\n"
   "      continue;\n"
   "   out[0]++;\n"
   "}\n"
   "kernel void tree(volatile global int *out, int hangs)\n"
   "{\n"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),\n"
   "                  ^{ plain(out, hangs); });\n"
   "}\n";

/* Runs the kernel to its end in a new context, and then, if asked to, until the timeout. */
static void
run(const char *name, bool then_hang)
{
   struct test t = test_open();
   cl_command_queue device_queue = test_device_queue(&t, 16384, true);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_mem out = test_buffer(&t, 2 * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, name, out);
   cl_int hangs = false;

   test_set_arg(kernel, 1, hangs);
   test_run(&t, kernel, 1, 1);
   CHECK_EQ(test_read_int(&t, out, 0), 1);

   if (then_hang) {
      hangs = true;
      test_set_arg(kernel, 1, hangs);
      CHECK_EQ(test_wait(test_launch(t.queue, kernel, 1, 1)), CL_OUT_OF_RESOURCES);
   }

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(device_queue));
   test_close(&t);
}

int
main(int argc, char **argv)
{
   /* The simulator has read its options before main(). */
   if (!getenv("AMDGPU_SIM_RECOVERY")) {
      setenv("AMDGPU_SIM_RECOVERY", argc > 1 ? argv[1] : "soft", true);
      setenv("AMDGPU_SIM_TIMEOUT_MS", "2", true);
      CHECK(!execv("/proc/self/exe", argv));
   }

   run("plain", true);
   run("tree", true);
   run("tree", false);
   return test_pass();
}
