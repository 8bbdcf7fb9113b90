/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The comparisons that only the simulator has: with AMD's pipe library, and with stock Clover. */

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include "opencl/opencl.h"
#include "workloads/workloads.h"

#include "host_queue.h"
#include "math_functions.h"
#include "memory.h"

/* The header of a pipe, as AMD's library lays it out. */
struct rocm_pipe {
   uint64_t read_index, write_index, capacity, pad[13];
};

static void
run_rocm_pipes(unsigned num_packets, unsigned packet_B)
{
   static const char *const ways[] = {"work_item", "sub_group", "work_group"};
   const struct rocm_pipe header = {.capacity = num_packets};

   /* Each word of the build options starts with a dash, and so the file's name does. */
   opencl_build("rocm_pipes", "-cl-std=CL2.0 -mlink-builtin-bitcode -rocm.bc");

   for (unsigned i = 0; i < ARRAY_SIZE(ways); i++) {
      device_memory pipe = device_buffer(sizeof(header) + (size_t)num_packets * packet_B);

      device_write(pipe, &header, sizeof(header));
      measure_pipe(ways[i], pipe, num_packets, packet_B);
   }
}

static double
read_clock_us(clockid_t clock)
{
   struct timespec now;

   clock_gettime(clock, &now);
   return now.tv_sec * 1e6 + now.tv_nsec / 1e3;
}

static void
print_time(const char *label, double us)
{
   printf("{\"label\": \"%s\", \"us\": %.2f}\n", label, us);
}

/* In real time, since our compiler is a process of its own. */
static void
run_builds(unsigned count, unsigned unused)
{
   for (unsigned i = 0; i < count; i++) {
      const double start = read_clock_us(CLOCK_MONOTONIC);

      opencl_build("ordinary", "");
      print_time("build", read_clock_us(CLOCK_MONOTONIC) - start);
   }
}

/* Builds a kernel whose body is `count` lines, each of which is given its number. */
static void
time_lines(const char *first, const char *line, unsigned count, const char *options)
{
   char *text;
   size_t size_B;
   FILE *stream = open_memstream(&text, &size_B);

   fprintf(stream, "%s\nkernel void k(global int *out) {\n", first);
   for (unsigned i = 0; i < count; i++)
      fprintf(stream, "{ const int n = %u; %s }\n", i, line);
   fputs("}\n", stream);
   fclose(stream);

   opencl_build("ordinary", "");
   const double start = read_clock_us(CLOCK_MONOTONIC);
   opencl_build_text("lines", text, options);
   print_time("build", read_clock_us(CLOCK_MONOTONIC) - start);
   free(text);
}

static void
run_build_enqueues(unsigned count, unsigned unused)
{
   time_lines("",
              "enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(1), "
              "^{ atomic_add(out, n); });",
              count, "-cl-std=CL2.0");
}

static void
run_build_calls(unsigned count, unsigned unused)
{
   time_lines("void add(int *to, int n) { to[get_global_id(0)] += n; }", "add(out + n, n);", count,
              "-cl-std=CL2.0");
}

/* The CPU time of all threads but the simulator's rings, which stand for the GPU. */
static double
host_time_us(void)
{
   double total = 0;
   glob_t threads;

   if (glob("/proc/self/task/*", 0, NULL, &threads))
      fail("cannot list the threads");

   for (size_t i = 0; i < threads.gl_pathc; i++) {
      char path[64], name[16] = "";

      snprintf(path, sizeof(path), "%s/comm", threads.gl_pathv[i]);
      FILE *file = fopen(path, "r");
      if (!file || !fgets(name, sizeof(name), file))
         fail("cannot read %s", path);
      fclose(file);

      /* Linux's clock of one thread, as in glibc's MAKE_THREAD_CPUCLOCK. */
      const unsigned id = strtoul(strrchr(threads.gl_pathv[i], '/') + 1, NULL, 10);
      if (strcmp(name, "amdgpu-sim\n") != 0)
         total += read_clock_us(~id << 3 | 6);
   }
   globfree(&threads);
   return total;
}

/* Waits after every `run` launches. The first of the two passes warms the driver up. */
static void
run_launch_time(unsigned count, unsigned run)
{
   opencl_build("ordinary", "");
   device_memory data = device_buffer(WIDTH * sizeof(int));

   for (unsigned pass = 0; pass < 2; pass++) {
      const double start = host_time_us();

      for (unsigned i = 1; i <= count; i++) {
         device_launch("add_one", RANGE(WIDTH, WIDTH), ARGUMENTS(ARG(data)));
         if (i == count || (run && i % run == 0))
            opencl_finish();
      }
      print_time("launch", (host_time_us() - start) / count);
   }
   expect_all(data, WIDTH, 2 * count);
}

const struct workload device_workloads[] = {
   {"rocm-pipes", run_rocm_pipes},
   {"math", run_math},
   {"short-math", run_short_math},
   {"builds", run_builds},
   {"build-enqueues", run_build_enqueues},
   {"build-calls", run_build_calls},
   {"launch-time", run_launch_time},
   {"short-launches", run_short_launches},
   {"clock-cost", run_clock_cost},
   {"strided", run_strided},
   {"placement", run_placement},
   {"map-time", run_map_time},
   {"svm-time", run_svm_time},
   {NULL, NULL},
};
