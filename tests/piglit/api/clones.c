/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel does not retain its arguments, so it can be cloned after they have been released. */

#include "test.h"

static const char source[] =
   "kernel void k(global int *out, read_only image2d_t image, read_only pipe int packets,\n"
   "              queue_t queue, sampler_t sampler, int addend) {\n"
   "   *out = read_imagei(image, sampler, (int2)(0)).x + get_pipe_max_packets(packets) + addend;\n"
   "}\n";

struct objects {
   cl_mem out, image, packets;
   cl_command_queue queue;
   cl_sampler sampler;
};

static struct objects
set_objects(struct test *t, cl_kernel kernel, cl_int texel)
{
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 1, .image_height = 1};
   const struct objects objects = {
      .out = test_buffer(t, sizeof(cl_int)),
      .image = test_image(t, CL_MEM_COPY_HOST_PTR, CL_R, CL_SIGNED_INT32, desc, &texel),
      .packets = test_pipe(t, sizeof(cl_int), 20),
      .queue = test_device_queue(t, 16384, false),
      .sampler = clCreateSamplerWithProperties(
         t->context, (cl_sampler_properties[]){CL_SAMPLER_NORMALIZED_COORDS, CL_FALSE, 0}, NULL),
   };

   test_set_arg(kernel, 0, objects.out);
   test_set_arg(kernel, 1, objects.image);
   test_set_arg(kernel, 2, objects.packets);
   test_set_arg(kernel, 3, objects.queue);
   test_set_arg(kernel, 4, objects.sampler);
   return objects;
}

/* Releases the objects. */
static void
expect_result(struct test *t, cl_kernel kernel, const struct objects *objects, cl_int expected)
{
   test_run(t, kernel, 1, 1);
   CHECK_EQ(test_read_int(t, objects->out, 0), expected);

   TEST_RELEASE(clReleaseMemObject, objects->out, objects->image, objects->packets);
   CHECK_CL(clReleaseCommandQueue(objects->queue));
   CHECK_CL(clReleaseSampler(objects->sampler));
}

static cl_kernel
replace_with_clone(cl_kernel kernel)
{
   cl_kernel clone = clCloneKernel(kernel, NULL);

   CHECK(clone);
   CHECK_CL(clReleaseKernel(kernel));
   return clone;
}

int
main(void)
{
   struct test t = test_open();
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");
   cl_kernel kernel = test_kernel(program, "k");
   const cl_int addend = 300;

   /* A clone has all the arguments, and its values outlast the original. */
   struct objects objects = set_objects(&t, kernel, 1);
   test_set_arg(kernel, 5, addend);
   kernel = replace_with_clone(kernel);
   expect_result(&t, kernel, &objects, 321);

   kernel = replace_with_clone(kernel);
   objects = set_objects(&t, kernel, 2);
   expect_result(&t, kernel, &objects, 322);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
   return test_pass();
}
