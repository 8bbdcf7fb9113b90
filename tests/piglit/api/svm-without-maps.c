/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host and kernels share fine-grained memory with no map, and coarse-grained memory that the
 * host has left mapped. With two GPUs, the launches take turns at them.
 */

//! also +navi21 DEVENQ_DEBUG=bounds

#include "test.h"

static const char source[] =
   "kernel void add(global int *p) { p[1] += p[0]; }\n"
   "kernel void add_in_child(global int *p)\n"
   "{\n"
   "   enqueue_kernel(get_default_queue(), 0, ndrange_1D(1), ^{ atomic_add(&p[1], p[0]); });\n"
   "}\n"
   "kernel void follow(global int *out, ulong address) { *out = *(global int *)address; }\n";

static struct test gpus[2]; /* the first device and the last */
static cl_program program;

static cl_int *
allocate(cl_svm_mem_flags flags, size_t count)
{
   cl_int *ints = clSVMAlloc(gpus[0].context, flags, count * sizeof(cl_int), 0);

   CHECK(ints);
   if (!flags) {
      CHECK_CL(clEnqueueSVMMap(gpus[0].queue, CL_TRUE, CL_MAP_WRITE, ints, count * sizeof(cl_int),
                               0, NULL, NULL));
   }
   memset(ints, 0, count * sizeof(cl_int));
   return ints;
}

static void
start(struct test *t, const char *name, cl_int *pointer)
{
   cl_kernel kernel = test_kernel(program, name);

   CHECK_CL(clSetKernelArgSVMPointer(kernel, 0, pointer));
   CHECK_CL(clReleaseEvent(test_launch(t->queue, kernel, 1, 1)));
   CHECK_CL(clReleaseKernel(kernel));
}

/* The host puts the same 0 in the sum each time, which must count as a write all the same. */
static void
check_launches(cl_svm_mem_flags flags, size_t count)
{
   cl_int *ints = allocate(flags, count), *pair = &ints[count - 2];

   for (cl_int turn = 1; turn <= 4; turn++) {
      struct test *t = &gpus[turn % 2];

      pair[0] = (turn + 1) / 2;
      pair[1] = 0;
      start(t, "add", pair);
      start(t, "add_in_child", pair);
      start(t, "add", pair);
      CHECK_CL(clFinish(t->queue));
      CHECK_EQ(pair[1], 3 * pair[0]);
   }
   clSVMFree(gpus[0].context, ints);
}

/* All of these are ready at once, and each uses what the one before it did. */
static void
check_transfers(cl_svm_mem_flags flags)
{
   struct test *t = &gpus[1];
   const size_t int_B = sizeof(cl_int);
   cl_int *ints = allocate(flags, 3), first = 5, copied;
   cl_mem in = clCreateBuffer(t->context, CL_MEM_COPY_HOST_PTR, int_B, &first, NULL);
   cl_mem out = test_buffer(t, int_B);
   cl_event gate = clCreateUserEvent(t->context, NULL);

   ints[2] = 9;
   CHECK_CL(clEnqueueSVMMemcpy(t->queue, CL_FALSE, &ints[1], &ints[2], int_B, 1, &gate, NULL));
   CHECK_CL(clEnqueueReadBuffer(t->queue, in, CL_FALSE, 0, int_B, &ints[0], 0, NULL, NULL));
   start(t, "add", ints);
   CHECK_CL(clEnqueueWriteBuffer(t->queue, out, CL_FALSE, 0, int_B, &ints[1], 0, NULL, NULL));
   start(t, "add", ints);
   if (!flags)
      CHECK_CL(clEnqueueSVMUnmap(t->queue, ints, 0, NULL, NULL));
   CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));

   CHECK_CL(clEnqueueSVMMemcpy(t->queue, CL_TRUE, &copied, &ints[1], int_B, 0, NULL, NULL));
   CHECK_EQ(copied, 19);
   CHECK_EQ(test_read_int(t, out, 0), 14);

   CHECK_CL(clReleaseEvent(gate));
   TEST_RELEASE(clReleaseMemObject, in, out);
   clSVMFree(t->context, ints);
}

static void
check_pointer_in_a_value(cl_svm_mem_flags flags, bool is_told)
{
   struct test *t = &gpus[1];
   cl_int *target = allocate(flags, 1);
   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel follow = TEST_KERNEL(program, "follow", out);

   test_set_arg(follow, 1, target);
   if (is_told)
      CHECK_CL(clSetKernelExecInfo(follow, CL_KERNEL_EXEC_INFO_SVM_PTRS, sizeof(target), &target));

   for (*target = 1; *target <= 2; ++*target) {
      test_run(t, follow, 1, 1);
      CHECK_EQ(test_read_int(t, out, 0), *target);
   }

   CHECK_CL(clReleaseKernel(follow));
   CHECK_CL(clReleaseMemObject(out));
   clSVMFree(t->context, target);
}

int
main(void)
{
   const unsigned count = test_open_pair(gpus);
   cl_command_queue device_queues[] = {test_device_queue(&gpus[0], 16384, true),
                                       test_device_queue(&gpus[1], 16384, true)};

   program = test_build(&gpus[0], source, "-cl-std=CL2.0");

   for (unsigned is_fine = 0; is_fine < 2; is_fine++) {
      const cl_svm_mem_flags flags = is_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0;

      check_launches(flags, 2);
      check_launches(flags, (1 << 18) + 2);
      check_transfers(flags);
      check_pointer_in_a_value(flags, true);
      if (is_fine || count == 1)
         check_pointer_in_a_value(flags, false);
   }

   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseCommandQueue, device_queues[0], device_queues[1]);
   test_close_pair(gpus);
   return test_pass();
}
