/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* No launch resets the GPU while each of its groups is shorter than the timeout, whatever the
 * kernel took before. Every check here takes longer than the timeout in all.
 */

#include <unistd.h>

#include "test.h"

/* The driver's limits and the timeout are both scaled down, so that the simulator has less to do.
 */
#define CUT_US     "1000"
#define TIMEOUT_MS 8

/* A step of spin() takes about 25 ns of the simulator's time. */
#define STEPS_PER_MS 40000

static const char source[] =
   "uint spin(uint x, uint steps) {\n"
   "   for (uint i = 0; i < steps; i++) x = (x ^ x >> 7) * 2654435761u + i;\n"
   "   return x;\n"
   "}\n"
   "kernel void advance(global uint *state) { state[1] = spin(state[1], state[0]); }\n"
   "kernel void double_in_child(global uint *state) {\n"
   "   enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),\n"
   "                  ^{ state[1] = 2 * state[1] + 1; });\n"
   "}\n"

   /* Each work-item adds what it knows of its place, so one that runs twice or never shows. */
   "uint place(void) {\n"
   "   uint sum = 1;\n"
   "   for (uint d = 0; d < 3; d++)\n"
   "      sum = sum * 31 + get_global_id(d) + 3 * get_group_id(d) + 5 * get_local_size(d) +\n"
   "            7 * get_num_groups(d) + 11 * get_global_size(d);\n"
   "   return sum;\n"
   "}\n"
   "void work(global uint *sums, global uint *state) {\n"
   "   sums[get_global_linear_id()] += place();\n"
   "   if (spin(1, get_group_id(2) >= state[1] ? state[0] : 0) == state[2]) state[3] = 1;\n"
   "}\n"
   "kernel void by_waves(global uint *sums, global uint *state) { work(sums, state); }\n"
   "kernel void by_groups(global uint *sums, global uint *state) {\n"
   "   local uint arrived;\n"
   "   if (!get_local_linear_id()) arrived = 0;\n"
   "   barrier(CLK_LOCAL_MEM_FENCE);\n"
   "   atomic_inc(&arrived);\n"
   "   barrier(CLK_LOCAL_MEM_FENCE);\n"
   "   if (arrived == get_local_size(0) * get_local_size(1) * get_local_size(2))\n"
   "      work(sums, state);\n"
   "}\n"

   /* These return early for a negative entry. Waves that have run are launched again after a cut,
    * and by then their entries have changed. The second kernel would follow one far out of its
    * buffer.
    */
   "void visit(global int *entry, uint steps) {\n"
   "   *entry += spin(1, steps) ? 1 << 30 : 0;\n"
   "}\n"
   "kernel void exit_early(global int *entries, uint steps) {\n"
   "   if (entries[get_global_id(0)] >= 0) visit(&entries[get_global_id(0)], steps);\n"
   "}\n"
   "kernel void follow_entry(global int *entries, uint steps) {\n"
   "   global int *own = &entries[get_global_id(0)];\n"
   "   if (own[max(*own, 0)] >= 0) visit(own, steps);\n"
   "}\n"
   "kernel void exit_before_barrier(global int *entries, uint steps) {\n"
   "   if (entries[get_global_id(0)] < 0) return;\n"
   "   visit(&entries[get_global_id(0)], steps);\n"
   "   barrier(CLK_GLOBAL_MEM_FENCE);\n"
   "}\n"
   /* The endless loop round an atomic makes its waves decide together, though some have ended. */
   "kernel void exit_before_polling(global int *entries, uint steps) {\n"
   "   if (entries[get_global_id(0)] < 0) return;\n"
   "   visit(&entries[get_global_id(0)], steps);\n"
   "   while (atomic_or(&entries[get_global_id(0)], 0) == 7) {}\n"
   "}\n"

   /* A child must wait for all of its parent, which here takes several submissions. */
   "kernel void root(global uint *sums, global uint *state) {\n"
   "   const uint count = get_global_size(0) * get_global_size(1) * get_global_size(2);\n"
   "   work(sums, state);\n"
   "   if (get_global_linear_id() % 1000 == 0)\n"
   "      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_WAIT_KERNEL, ndrange_1D(1),\n"
   "                     ^{ if (sums[count - 1]) atomic_inc(&state[4]); });\n"
   "}\n";

static cl_uint
spin(cl_uint x, cl_uint steps)
{
   for (cl_uint i = 0; i < steps; i++)
      x = (x ^ x >> 7) * 2654435761u + i;
   return x;
}

static void
write_words(struct test *t, cl_mem buffer, const cl_uint *words, size_t count)
{
   CHECK_CL(clEnqueueWriteBuffer(t->queue, buffer, CL_TRUE, 0, count * sizeof(*words), words, 0,
                                 NULL, NULL));
}

/* The launches that the GPU skips must still run in order with the copies and fills among them. */
static void
check_launches_that_become_slow(struct test *t, cl_program program)
{
   enum {
      LAUNCHES = 24,
      STEPS = STEPS_PER_MS * 2 / 3,
      LARGE_B = 17 << 20
   };
   cl_mem state = test_buffer(t, 8), log = test_buffer(t, 8 * LAUNCHES);
   cl_mem large = clCreateBuffer(t->context, 0, LARGE_B, NULL, NULL);
   cl_kernel advance = TEST_KERNEL(program, "advance", state);
   cl_int logged[2 * LAUNCHES];
   cl_uint x = 1;

   /* These make the driver take the kernel for a quick one. */
   for (int i = 0; i < 8; i++)
      CHECK_CL(clReleaseEvent(test_launch(t->queue, advance, 1, 1)));
   write_words(t, state, (cl_uint[]){STEPS, x}, 2);

   for (cl_int i = 0; i < LAUNCHES; i++) {
      CHECK_CL(clReleaseEvent(test_launch(t->queue, advance, 1, 1)));
      CHECK_CL(clEnqueueFillBuffer(t->queue, log, &i, 4, 8 * (size_t)i, 8, 0, NULL, NULL));
      CHECK_CL(clEnqueueCopyBuffer(t->queue, state, log, 4, 8 * (size_t)i, 4, 0, NULL, NULL));

      /* This is long enough to have the clock read for it. The flush puts a batch behind another.
       */
      if (i == 0)
         CHECK_CL(clEnqueueFillBuffer(t->queue, large, &x, 4, 0, LARGE_B, 0, NULL, NULL));
      if (i == 3)
         CHECK_CL(clFlush(t->queue));
   }

   test_read(t, log, 0, ARRAY_SIZE(logged), logged);
   for (size_t i = 0; i < LAUNCHES; i++) {
      x = spin(x, STEPS);
      CHECK_EQ((cl_uint)logged[2 * i], x);
      CHECK_EQ(logged[2 * i + 1], i);
   }
   CHECK_EQ(test_read_int(t, large, LARGE_B / 4 - 1), 1);

   CHECK_CL(clReleaseKernel(advance));
   TEST_RELEASE(clReleaseMemObject, state, log, large);
}

/* A tree behind a launch that overruns the job must not start before its root has run. */
static void
check_trees_behind_slow_launches(struct test *t, cl_program program)
{
   enum {
      PAIRS = 6,
      STEPS = 2 * STEPS_PER_MS
   };
   cl_mem state = test_buffer(t, 8);
   cl_kernel advance = TEST_KERNEL(program, "advance", state);
   cl_kernel relay = TEST_KERNEL(program, "double_in_child", state);
   cl_uint x = 1;

   for (int slow = 0; slow < 2; slow++) {
      write_words(t, state, (cl_uint[]){slow * STEPS, x}, 2);
      for (int i = 0; i < PAIRS; i++) {
         CHECK_CL(clReleaseEvent(test_launch(t->queue, advance, 1, 1)));
         CHECK_CL(clReleaseEvent(test_launch(t->queue, relay, 1, 1)));
         x = 2 * spin(x, slow * STEPS) + 1;
      }
      CHECK_EQ((cl_uint)test_read_int(t, state, 1), x);
   }

   TEST_RELEASE(clReleaseKernel, advance, relay);
   CHECK_CL(clReleaseMemObject(state));
}

struct range {
   size_t offset[3], global[3], local[3];
};

static cl_uint
place(const struct range *range, size_t linear_id)
{
   cl_uint sum = 1;

   for (unsigned d = 0; d < 3; linear_id /= range->global[d++]) {
      const size_t global = range->global[d], local = range->local[d];
      const size_t id = linear_id % global, group = id / local;
      const size_t left = global - group * local;

      sum = sum * 31 + range->offset[d] + id + 3 * group + 5 * (left < local ? left : local) +
            7 * ((global + local - 1) / local) + 11 * global;
   }
   return sum;
}

/* Only the groups from plane `first_slow` on take `steps`. Returns the number of children that ran
 * after their parent.
 */
static cl_int
check_range(struct test *t, cl_program program, const char *name, const struct range *range,
            cl_uint first_slow, cl_uint steps)
{
   const size_t count = range->global[0] * range->global[1] * range->global[2];
   cl_mem sums = test_buffer(t, count * 4), state = test_buffer(t, 20);
   cl_kernel kernel = TEST_KERNEL(program, name, sums, state);
   cl_int *values = malloc(count * 4);
   cl_event event;

   write_words(t, state, (cl_uint[]){steps, first_slow}, 2);
   CHECK_CL(clEnqueueNDRangeKernel(t->queue, kernel, 3, range->offset, range->global, range->local,
                                   0, NULL, &event));
   CHECK(values);
   test_read(t, sums, 0, count, values);
   for (size_t i = 0; i < count; i++)
      CHECK_EQ((cl_uint)values[i], place(range, i));

   /* The event's times span all the slices. */
   const cl_ulong start =
      TEST_INFO(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_START, cl_ulong);
   const cl_ulong end =
      TEST_INFO(clGetEventProfilingInfo, event, CL_PROFILING_COMMAND_END, cl_ulong);
   CHECK(end > start + TIMEOUT_MS * 1000000ul);
   CHECK_EQ(test_wait(event), CL_COMPLETE);

   const cl_int children = test_read_int(t, state, 4);
   free(values);
   CHECK_CL(clReleaseKernel(kernel));
   TEST_RELEASE(clReleaseMemObject, sums, state);
   return children;
}

/* Runs of `run` work-items return early, in turn with runs twice as long that do not. */
static void
check_early_exits(struct test *t, cl_program program, const char *name, unsigned run)
{
   enum {
      COUNT = 24576,
      GROUP = 256
   };
   static cl_int entries[COUNT];
   cl_mem buffer = test_buffer(t, sizeof(entries));
   cl_kernel kernel = TEST_KERNEL(program, name, buffer);

   /* The quick launch makes the driver put all of the slow one in one slice, which is then cut. */
   for (cl_uint steps = 0; steps <= STEPS_PER_MS / 20; steps += STEPS_PER_MS / 20) {
      for (unsigned i = 0; i < COUNT; i++)
         entries[i] = i / run % 3 == 1 ? -1 : 0;
      write_words(t, buffer, (cl_uint *)entries, COUNT);

      CHECK_CL(clSetKernelArg(kernel, 1, sizeof(steps), &steps));
      test_run(t, kernel, COUNT, GROUP);
      test_read(t, buffer, 0, COUNT, entries);
      for (unsigned i = 0; i < COUNT; i++)
         CHECK_EQ(entries[i], i / run % 3 == 1 ? -1 : 1 << 30);
   }

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(buffer));
}

int
main(int argc, char **argv)
{
   /* The simulator reads its settings as the process starts. */
   if (!getenv("AMDGPU_SIM_TIMEOUT_MS")) {
      char timeout[16];

      snprintf(timeout, sizeof(timeout), "%d", TIMEOUT_MS);
      setenv("AMDGPU_SIM_TIMEOUT_MS", timeout, true);
      setenv("DEVENQ_CUT_US", CUT_US, true);
      execv("/proc/self/exe", argv);
   }

   struct test t = test_open();
   cl_command_queue device_queue = test_device_queue(&t, 1 << 16, true);
   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   /* The last groups of each dimension are smaller, and most groups have several waves. */
   const struct range many = {{5, 6, 7}, {50, 27, 29}, {12, 5, 3}};
   const struct range few = {{0, 0, 0}, {6, 1, 1}, {1, 1, 1}};

   check_trees_behind_slow_launches(&t, program);
   check_launches_that_become_slow(&t, program);
   check_range(&t, program, "by_waves", &few, 0, 2 * STEPS_PER_MS);
   check_range(&t, program, "by_waves", &many, 3, STEPS_PER_MS / 40);
   check_range(&t, program, "by_groups", &many, 3, STEPS_PER_MS / 40);
   CHECK_EQ(check_range(&t, program, "root", &many, 3, STEPS_PER_MS / 40), 40);

   /* With runs of 100, some waves return whole and others in part. */
   check_early_exits(&t, program, "exit_early", 100);
   check_early_exits(&t, program, "follow_entry", 100);
   check_early_exits(&t, program, "exit_before_barrier", 256);
   check_early_exits(&t, program, "exit_before_polling", 100);

   CHECK_CL(clReleaseProgram(program));
   CHECK_CL(clReleaseCommandQueue(device_queue));
   test_close(&t);
   return test_pass();
}
