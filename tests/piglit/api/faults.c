/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Whichever allocation, submission or dispatch of a small program fails, every
 * call returns, and either one of them says so or the result is right. The
 * program has two queues that wait for each other, and a command completes only
 * if the one that it waited for did. New queues in the same context then work.
 *
 * With no argument this runs itself once for each N, with the simulator told to
 * fail the Nth, until the program no longer gets that far.
 */

//! also submission reset DEVENQ_SAFE_MODE=1

#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

#define LINKS 4

static const char *const source =
   "global int rounds = 100;\n"
   "kernel void chain(global int *out, write_only pipe int p, int left)\n"
   "{\n"
   "   volatile int in_scratch[64];\n"
   "   in_scratch[left] = ++rounds;\n"
   "   int value = in_scratch[left];\n"
   "   write_pipe(p, &value);\n"
   "   if (left > 1)\n"
   "      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1),\n"
   "                     ^{ chain(out, p, left - 1); });\n"
   "}\n"
   "kernel void sum(global int *out, read_only pipe int p)\n"
   "{\n"
   "   for (int value; !read_pipe(p, &value);)\n"
   "      out[0] += value - rounds;\n"
   "   out[0] += 1000;\n"
   "}\n";

static const struct {
   const char *name, *variable;
} faults[] = {
   {"allocation", "AMDGPU_SIM_FAIL_ALLOCATION"},
   {"submission", "AMDGPU_SIM_FAIL_SUBMISSION"},
   {"reset", "AMDGPU_SIM_HANG_DISPATCH"},
};

#define TRY(call)                                                                                  \
   do {                                                                                            \
      call;                                                                                        \
      if (error != CL_SUCCESS)                                                                     \
         return error;                                                                             \
   } while (0)

/* Returns the first error. Objects are left to the end of the process. */
static cl_int
run_program(cl_context context, cl_device_id device, cl_program program, cl_command_queue *queues)
{
   const cl_queue_properties on_device[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
   const cl_int links = LINKS;
   const size_t one = 1;
   cl_int error, result = 7;
   cl_mem out, pipe;
   cl_event events[2];

   for (unsigned i = 0; i < 2; i++)
      TRY(queues[i] = clCreateCommandQueueWithProperties(context, device, NULL, &error));
   TRY(clCreateCommandQueueWithProperties(context, device, on_device, &error));
   TRY(out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(result), &result, &error));
   TRY(pipe = clCreatePipe(context, 0, sizeof(cl_int), LINKS, NULL, &error));

   cl_kernel chain = TEST_KERNEL(program, "chain", out, pipe);
   cl_kernel sum = TEST_KERNEL(program, "sum", out, pipe);
   test_set_arg(chain, 2, links);

   TRY(error = clEnqueueNDRangeKernel(queues[0], chain, 1, NULL, &one, &one, 0, NULL, &events[0]));
   TRY(error = clEnqueueNDRangeKernel(queues[1], sum, 1, NULL, &one, &one, 1, events, &events[1]));
   error =
      clEnqueueReadBuffer(queues[0], out, CL_TRUE, 0, sizeof(result), &result, 1, &events[1], NULL);

   const cl_int first = test_wait(events[0]), second = test_wait(events[1]);
   CHECK(first == CL_COMPLETE || second < 0);
   CHECK(second == CL_COMPLETE || error < 0);
   if (error != CL_SUCCESS) {
      CHECK_EQ(result, 7);
      return error;
   }

   CHECK_EQ(result, 7 + 1000 - LINKS * (LINKS - 1) / 2);
   return CL_SUCCESS;
}

static void
run_with_fault(void)
{
   cl_platform_id platform;
   cl_device_id device;
   cl_int error;

   /* The driver may not have come up at all. */
   if (clGetPlatformIDs(1, &platform, NULL) ||
       clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL))
      return;

   struct test t = {.device = device};
   t.context = clCreateContext(NULL, 1, &device, NULL, NULL, &error);
   CHECK_CL(error);

   cl_program program = test_build(&t, source, "-cl-std=CL2.0");

   /* At most two operations fail, so the third run has to succeed. */
   cl_command_queue queues[2] = {0};
   for (unsigned run = 1; run_program(t.context, device, program, queues) != CL_SUCCESS; run++) {
      puts("the program saw an error");
      CHECK(run < 3);

      /* All runs use the program's variable. This may fail too, but must return. */
      for (unsigned i = 0; i < 2 && queues[i]; i++)
         clFinish(queues[i]);
   }
}

/* Runs one N. Returns whether the fault happened. */
static bool
spawn(const char *variable, unsigned n, unsigned *num_seen)
{
   char value[16], line[256];
   bool injected = false;

   snprintf(value, sizeof(value), "%u", n);
   setenv(variable, value, true);

   int channel[2];
   CHECK(!pipe(channel));
   const pid_t child = fork();
   if (!child) {
      dup2(channel[1], STDOUT_FILENO);
      dup2(channel[1], STDERR_FILENO);
      execl("/proc/self/exe", "faults", "child", NULL);
      _exit(127);
   }
   close(channel[1]);

   FILE *output = fdopen(channel[0], "r");
   CHECK(output);
   while (fgets(line, sizeof(line), output)) {
      injected |= strstr(line, "amdgpu-sim: injected") != NULL;
      *num_seen += strstr(line, "saw an error") != NULL;
      fprintf(stderr, "%u: %s", n, line);
   }
   fclose(output);

   int status;
   CHECK_EQ(waitpid(child, &status, 0), child);
   CHECK_EQ(status, 0);
   return injected;
}

int
main(int argc, char **argv)
{
   if (argc > 1 && !strcmp(argv[1], "child")) {
      run_with_fault();
      return 0;
   }

   const char *variable = faults[0].variable;
   for (unsigned i = 0; argc > 1 && i < ARRAY_SIZE(faults); i++) {
      if (!strcmp(argv[1], faults[i].name))
         variable = faults[i].variable;
   }

   /* Mesa tries a failed allocation once more. And let the tree take several submissions. */
   setenv("AMDGPU_SIM_FAULT_LENGTH", variable == faults[0].variable ? "2" : "1", true);
   setenv("DEVENQ_BUDGET_US", "1", true);

   /* With the cache's help, only some children would probe the loop. See probe.c for its faults. */
   setenv("DEVENQ_SAFE_MODE", "0", false);

   unsigned num_seen = 0;
   for (unsigned n = 1; spawn(variable, n, &num_seen); n++)
      continue;

   CHECK(num_seen >= LINKS);
   return test_pass();
}
