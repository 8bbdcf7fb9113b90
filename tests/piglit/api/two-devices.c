/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* In a context of two GPUs, what one writes to a buffer or a pipe the other reads, whether a
 * launch, its children or a transfer wrote it. A program may also be built for just one of them.
 */

//! beside navi21

#include "test.h"

#define ITEMS 96

static const char *const source =
   "global int launches;\n"
   "kernel void mix(global int *data, int digit)\n"
   "{\n"
   "   data[get_global_id(0)] = data[get_global_id(0)] * 10 + digit;\n"
   "}\n"
   "kernel void mix_in_children(global int *data, int digit)\n"
   "{\n"
   "   const size_t i = get_global_id(0);\n"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),\n"
   "                  ^{ data[i] = data[i] * 10 + digit; });\n"
   "}\n"
   "kernel void paint(write_only image3d_t i) { write_imagei(i, (int4)(2, 0, 1, 0), (int4)77); }\n"
   "kernel void look(global int *out, image3d_t i) { *out = read_imagei(i, (int4)(2, 0, 1, 0)).x; "
   "}\n"
   "kernel void produce(write_only pipe int p)\n"
   "{\n"
   "   const int value = get_global_id(0);\n"
   "   write_pipe(p, &value);\n"
   "}\n"
   "kernel void consume(read_only pipe int p, global int *seen)\n"
   "{\n"
   "   int value;\n"
   "   if (!read_pipe(p, &value))\n"
   "      atomic_inc(&seen[value]);\n"
   "}\n"
   "kernel void count(global int *out) { out[0] = ++launches; }\n";

static void
expect_all(struct test *t, cl_mem buffer, cl_int expected)
{
   cl_int values[ITEMS];

   test_read(t, buffer, 0, ITEMS, values);
   for (unsigned i = 0; i < ITEMS; i++)
      CHECK_EQ(values[i], expected);
}

/* Launches behind an event, which it releases, and does not wait. */
static cl_event
launch_after(struct test *t, cl_kernel kernel, cl_event before)
{
   const size_t items = ITEMS;
   cl_event event;

   CHECK_CL(clEnqueueNDRangeKernel(t->queue, kernel, 1, NULL, &items, NULL, before != NULL,
                                   before ? &before : NULL, &event));
   CHECK_CL(clFlush(t->queue));
   if (before)
      CHECK_CL(clReleaseEvent(before));
   return event;
}

/* Each launch appends a digit, so the result spells out which of them it has been through. */
static void
take_turns(struct test gpus[2], cl_program program, const char *name)
{
   cl_mem data = test_buffer(&gpus[0], ITEMS * sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, name, data);
   cl_event last = NULL;

   for (cl_int digit = 1; digit <= 5; digit++) {
      test_set_arg(kernel, 1, digit);
      last = launch_after(&gpus[digit % 2], kernel, last);
   }
   CHECK_EQ(test_wait(last), CL_COMPLETE);
   expect_all(&gpus[0], data, 12345);
   expect_all(&gpus[1], data, 12345);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(data));
}

/* Both have used the buffer before one of them overwrites a part of it. */
static void
transfer(struct test *writer, struct test *reader, cl_program program)
{
   const cl_int digit = 3, seven = 7;
   cl_mem data = test_buffer(writer, ITEMS * sizeof(cl_int));
   cl_kernel mix = TEST_KERNEL(program, "mix", data);

   test_set_arg(mix, 1, digit);
   test_run(writer, mix, ITEMS, 0);
   test_run(reader, mix, ITEMS, 0);
   CHECK_CL(
      clEnqueueWriteBuffer(writer->queue, data, CL_TRUE, 0, sizeof(seven), &seven, 0, NULL, NULL));
   CHECK_CL(clFinish(writer->queue));
   test_run(reader, mix, ITEMS, 0);
   CHECK_EQ(test_read_int(writer, data, 0), 73);
   CHECK_EQ(test_read_int(writer, data, 1), 333);

   CHECK_CL(clReleaseKernel(mix));
   CHECK_CL(clReleaseMemObject(data));
}

/* The second round finds the pipe as the other device's reads left it. */
static void
stream(struct test *writer, struct test *reader, cl_program program)
{
   cl_mem pipe = test_pipe(writer, sizeof(cl_int), ITEMS);
   cl_mem seen = test_buffer(writer, ITEMS * sizeof(cl_int));
   cl_kernel produce = TEST_KERNEL(program, "produce", pipe);
   cl_kernel consume = TEST_KERNEL(program, "consume", pipe, seen);
   cl_event last = NULL;

   for (unsigned round = 0; round < 2; round++)
      last = launch_after(reader, consume, launch_after(writer, produce, last));
   CHECK_EQ(test_wait(last), CL_COMPLETE);
   expect_all(writer, seen, 2);

   TEST_RELEASE(clReleaseKernel, produce, consume);
   TEST_RELEASE(clReleaseMemObject, pipe, seen);
}

static void
share_image(struct test *writer, struct test *reader, cl_program program, cl_channel_order order)
{
   const cl_image_desc desc = {CL_MEM_OBJECT_IMAGE3D, 3, 4, 2, 0, 0, 0, 0, 0, {NULL}};
   cl_mem image = test_image(writer, 0, order, CL_SIGNED_INT32, desc, NULL);
   cl_mem out = test_buffer(reader, sizeof(cl_int));
   cl_kernel paint = TEST_KERNEL(program, "paint", image);
   cl_kernel look = TEST_KERNEL(program, "look", out, image);

   test_run(writer, paint, 1, 1);
   test_run(reader, look, 1, 1);
   CHECK_EQ(test_read_int(reader, out, 0), 77);
   TEST_RELEASE(clReleaseKernel, paint, look);
   TEST_RELEASE(clReleaseMemObject, image, out);
}

static void
build_for_one(struct test *chosen, struct test *other)
{
   const size_t one = 1;
   cl_program program = test_source(chosen, source);
   cl_mem out = test_buffer(chosen, sizeof(cl_int));

   CHECK_CL(clBuildProgram(program, 1, &chosen->device, "-cl-std=CL2.0", NULL, NULL));
   cl_kernel count = TEST_KERNEL(program, "count", out);
   CHECK_EQ(clEnqueueNDRangeKernel(other->queue, count, 1, NULL, &one, NULL, 0, NULL, NULL),
            CL_INVALID_PROGRAM_EXECUTABLE);
   test_run(chosen, count, 1, 1);
   test_run(chosen, count, 1, 1);
   CHECK_EQ(test_read_int(other, out, 0), 2);

   CHECK_CL(clReleaseKernel(count));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
}

int
main(void)
{
   struct test gpus[2];

   CHECK_EQ(test_open_pair(gpus), 2);
   cl_command_queue device_queues[] = {test_device_queue(&gpus[0], 65536, true),
                                       test_device_queue(&gpus[1], 65536, true)};
   CHECK(device_queues[0] != device_queues[1]);

   cl_program program = test_build(&gpus[0], source, "-cl-std=CL2.0");
   take_turns(gpus, program, "mix");
   take_turns(gpus, program, "mix_in_children");
   for (unsigned i = 0; i < 2; i++) {
      transfer(&gpus[i], &gpus[!i], program);
      stream(&gpus[i], &gpus[!i], program);
      share_image(&gpus[i], &gpus[!i], program, i ? CL_R : CL_RGBA);
      build_for_one(&gpus[i], &gpus[!i]);
   }

   CHECK_CL(clReleaseProgram(program));
   TEST_RELEASE(clReleaseCommandQueue, device_queues[0], device_queues[1]);
   test_close_pair(gpus);
   return test_pass();
}
