/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The steps of devenq-check, from the least risky to the most. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "check.h"
#include "devenq-check.cl.h"
#include "generated_programs.h"

#define IMAGE_SIDE 24

/* A step's process ends without releasing these, or anything else. */
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

/* What the driver said if it chose the safe mode by itself. */
static char *safe_mode_notice;

static void CL_CALLBACK
take_notice(const char *text, const void *private_info, size_t size, void *data)
{
   if (strstr(text, "safe mode"))
      safe_mode_notice = strdup(text);
   else
      printf("(%s) ", text);
}

static void
open_gpu(void)
{
   const cl_queue_properties on_host[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   const cl_queue_properties on_device[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
   cl_int error;

   device = find_device();
   context = clCreateContext(NULL, 1, &device, take_notice, NULL, &error);
   check(error, "clCreateContext");
   queue = clCreateCommandQueueWithProperties(context, device, on_host, &error);
   check(error, "creating the host queue");
   clCreateCommandQueueWithProperties(context, device, on_device, &error);
   check(error, "creating the device queue");
}

/* Opens the GPU too. */
static cl_program
build(const char *source)
{
   cl_int error;

   open_gpu();
   cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
   check(error, "clCreateProgramWithSource");
   check(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0 -w", NULL, NULL), "clBuildProgram");
   return program;
}

static cl_mem
make_zeros(size_t count)
{
   cl_int error;
   cl_mem buffer = clCreateBuffer(context, 0, count * sizeof(cl_int), NULL, &error);

   check(error, "clCreateBuffer");
   check(clEnqueueFillBuffer(queue, buffer, &(cl_int){0}, sizeof(cl_int), 0, count * sizeof(cl_int),
                             0, NULL, NULL),
         "clEnqueueFillBuffer");
   return buffer;
}

/* The kernel's arguments are a buffer, a number and, unless it is NULL, one more object. */
static cl_kernel
make_kernel(cl_program program, const char *name, cl_mem out, cl_int number, cl_mem object)
{
   cl_int error;
   cl_kernel kernel = clCreateKernel(program, name, &error);

   check(error, "clCreateKernel");
   check(clSetKernelArg(kernel, 0, sizeof(out), &out), "clSetKernelArg");
   check(clSetKernelArg(kernel, 1, sizeof(number), &number), "clSetKernelArg");
   if (object)
      check(clSetKernelArg(kernel, 2, sizeof(object), &object), "clSetKernelArg");
   return kernel;
}

/* Returns the nanoseconds until the kernel and its descendants had ended. */
static cl_ulong
run_kernel(cl_kernel kernel, size_t items)
{
   cl_ulong start, end;
   cl_event event;

   check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, &event),
         "the launch");
   check(clWaitForEvents(1, &event), "the kernel");
   check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof(start), &start, NULL),
         "profiling");
   check(clGetEventProfilingInfo(event, CL_PROFILING_COMMAND_COMPLETE, sizeof(end), &end, NULL),
         "profiling");
   return end - start;
}

static void
expect(const char *what, size_t index, cl_int value, cl_int right)
{
   if (value != right) {
      printf("FAILED: %s[%zu] is %d, not %d\n", what, index, value, right);
      exit(1);
   }
}

static void
expect_in_buffer(cl_mem out, size_t first, size_t count, const cl_int *right)
{
   cl_int values[count];

   check(clEnqueueReadBuffer(queue, out, CL_TRUE, first * sizeof(cl_int), sizeof(values), values, 0,
                             NULL, NULL),
         "clEnqueueReadBuffer");
   for (size_t i = 0; i < count; i++)
      expect("out", first + i, values[i], right[i]);
}

static void
print_ok(void)
{
   puts(safe_mode_notice ? "ok, in the safe mode" : "ok");
}

/* Runs a kernel, or two with a pipe between them. */
static void
run_counting(const struct step *step)
{
   cl_program program = build(devenq_check_cl);
   cl_mem out = make_zeros(1), pipe = NULL;
   cl_ulong total_ns = 0;
   cl_int error;

   if (step->kernels[1]) {
      pipe = clCreatePipe(context, 0, sizeof(cl_int), step->count, NULL, &error);
      check(error, "clCreatePipe");
   }
   for (unsigned i = 0; i < ARRAY_SIZE(step->kernels) && step->kernels[i]; i++) {
      total_ns += run_kernel(make_kernel(program, step->kernels[i], out, step->count, pipe),
                             step->one_item ? 1 : step->count);
   }
   expect_in_buffer(out, 0, 1, &step->count);

   if (step->unit)
      printf("ok, %.3g million %s a second\n", step->count * 1e3 / total_ns, step->unit);
   else
      print_ok();
}

/* One kernel writes an image, another samples it, and the host reads it. */
static void
run_images(const struct step *step)
{
   const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
   const cl_image_desc desc = {
      .image_type = CL_MEM_OBJECT_IMAGE2D,
      .image_width = IMAGE_SIDE,
      .image_height = IMAGE_SIDE,
   };
   cl_uchar texels[IMAGE_SIDE * IMAGE_SIDE][4];
   const cl_int count = ARRAY_SIZE(texels);
   cl_program program = build(devenq_check_cl);
   cl_mem out = make_zeros(1);
   cl_int error;

   cl_mem image = clCreateImage(context, 0, &format, &desc, NULL, &error);
   check(error, "clCreateImage");
   run_kernel(make_kernel(program, "paint", out, IMAGE_SIDE, image), count);
   run_kernel(make_kernel(program, "sample", out, IMAGE_SIDE, image), count);
   expect_in_buffer(out, 0, 1, &count);

   check(clEnqueueReadImage(queue, image, CL_TRUE, (size_t[3]){0},
                            (size_t[3]){IMAGE_SIDE, IMAGE_SIDE, 1}, 0, 0, texels, 0, NULL, NULL),
         "clEnqueueReadImage");
   for (int i = 0; i < count; i++) {
      expect("red", i, texels[i][0], 2 * (i % IMAGE_SIDE));
      expect("green", i, texels[i][1], 2 * (i / IMAGE_SIDE));
   }
   print_ok();
}

/* As in devenq-check.cl. */
struct node {
   struct node *next;
   cl_int value;
};

/* A kernel follows the host's pointers. It does so twice, so that a cache could keep old values. */
static void
run_svm(const struct step *step, bool is_fine)
{
   const size_t size_B = step->count * sizeof(struct node);
   cl_kernel kernel = make_kernel(build(devenq_check_cl), "follow", NULL, step->count, NULL);
   struct node *nodes = clSVMAlloc(context, is_fine ? CL_MEM_SVM_FINE_GRAIN_BUFFER : 0, size_B, 0);

   if (!nodes) {
      puts("FAILED: clSVMAlloc gave no memory");
      exit(1);
   }
   check(clSetKernelArgSVMPointer(kernel, 0, nodes), "clSetKernelArgSVMPointer");

   for (int pass = 0; pass <= 2; pass++) {
      if (!is_fine) {
         check(clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, nodes, size_B, 0, NULL,
                               NULL),
               "clEnqueueSVMMap");
      }
      for (int i = 0; i < step->count; i++) {
         if (pass)
            expect("nodes", i, nodes[i].value, 2 * (i + pass - 1));
         nodes[i] = (struct node){&nodes[(i + 1) % step->count], i + pass};
      }
      if (!is_fine)
         check(clEnqueueSVMUnmap(queue, nodes, 0, NULL, NULL), "clEnqueueSVMUnmap");
      run_kernel(kernel, step->count);
   }
   print_ok();
}

static void
run_coarse_svm(const struct step *step)
{
   run_svm(step, false);
}

static void
run_fine_svm(const struct step *step)
{
   run_svm(step, true);
}

/* The first tree makes the driver probe the loop, or recall what it found before. Since the
 * safe mode makes up for a bad verdict, that is no failure.
 */
static void
run_probe(const struct step *step)
{
   cl_program program = build(devenq_check_cl);

   run_kernel(make_kernel(program, "fan_out", make_zeros(1), 1, NULL), 1);
   puts(safe_mode_notice ? safe_mode_notice : "ok, the loop works");
}

/* Each runs as children that have whole groups, and as small ones that share waves. */
static void
run_generated(const struct step *step)
{
   cl_program program = build(generated_source);

   for (unsigned i = 0; i < ARRAY_SIZE(generated_programs); i++) {
      const cl_int seed = generated_programs[i].seed;
      cl_mem out = make_zeros(GENERATED_BUFFER_INTS);

      run_kernel(make_kernel(program, "child_parent", out, seed, NULL), GENERATED_GROUPS);
      expect_in_buffer(out, GENERATED_ITEMS, GENERATED_ITEMS, generated_programs[i].grouped);
      run_kernel(make_kernel(program, "packed_parent", out, seed, NULL), GENERATED_PACKS);
      expect_in_buffer(out, 2 * GENERATED_ITEMS, GENERATED_ITEMS, generated_programs[i].alone);
   }
   print_ok();
}

/* This also keeps the driver from probing the loop. */
#define SAFE "DEVENQ_SAFE_MODE=1"

#define COUNTING(title, variable, ...)                                                             \
   {.name = title, .run = run_counting, .setting = variable, __VA_ARGS__}

const struct step steps[] = {
   COUNTING("a plain kernel", SAFE, .kernels = {"plain"}, .count = 256),
   COUNTING("scratch", SAFE, .kernels = {"scratch"}, .count = 1024),
   COUNTING("a pipe", SAFE, .kernels = {"fill", "drain"}, .count = 256),
   {.name = "images", .run = run_images, .setting = SAFE},
   {.name = "coarse-grained SVM", .run = run_coarse_svm, .setting = SAFE, .count = 1024},
   {.name = "fine-grained SVM", .run = run_fine_svm, .setting = SAFE, .count = 1024},
   COUNTING("safe mode: one child", SAFE, .kernels = {"fan_out"}, .count = 1),
   COUNTING("safe mode: events", SAFE, .kernels = {"events"}, .count = 8, .one_item = true),
   COUNTING("safe mode: scratch and local memory", SAFE, .kernels = {"memories"}, .count = 4),
   {.name = "the probe of the loop", .run = run_probe},
   COUNTING("children: two rounds", NULL, .kernels = {"chain"}, .count = 3, .one_item = true),
   COUNTING("children: relays", NULL, .kernels = {"relay"}, .count = 50, .one_item = true),
   COUNTING("children: events", NULL, .kernels = {"events"}, .count = 100, .one_item = true),
   COUNTING("children: yielding to the host", "DEVENQ_BUDGET_US=20", .kernels = {"relay"},
            .count = 50, .one_item = true),
   COUNTING("a launch in slices", "DEVENQ_CUT_US=1", .kernels = {"slow"}, .count = 8192),
   {.name = "generated programs", .run = run_generated},
   COUNTING("rate of a chain", NULL, .kernels = {"chain"}, .count = 2000, .one_item = true,
            .unit = "links"),
   COUNTING("rate of a fan-out", NULL, .kernels = {"fan_out"}, .count = 16384, .unit = "children"),
   COUNTING("rate of a pipe", NULL, .kernels = {"fill", "drain"}, .count = 1 << 19,
            .unit = "packets"),
   {0},
};
