/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Tries device enqueue and pipes on a GPU, from the least risky to the most, and
 * prints a short report. Each step is a process of its own with a time limit, and
 * the first to fail is the last.
 */

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <amdgpu.h>
#include <amdgpu_drm.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <sys/wait.h>
#include <unistd.h>
#include <xf86drm.h>

#include "devenq-check.cl.h"

#define TIME_LIMIT_S      20
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

static const char usage[] =
   "usage: devenq-check\n"
   "\n"
   "Tries device enqueue and pipes on the first GPU that has them, from the safe mode\n"
   "up, and prints a report. Save your work first: a failure may reset the GPU.\n"
   "The exit status is 0 if every step passed.\n";

static const struct step {
   const char *name;
   const char *kernels[2];
   int count;
   bool one_item;    /* else there are `count` work-items */
   const char *mode; /* an environment variable */
   const char *unit; /* of the rate to report */
} steps[] = {
   {"a plain kernel", {"plain"}, 256, false, "DEVENQ_SAFE_MODE=1", NULL},
   {"a pipe", {"fill", "drain"}, 256, false, "DEVENQ_SAFE_MODE=1", NULL},
   {"safe mode: one child", {"fan_out"}, 1, false, "DEVENQ_SAFE_MODE=1", NULL},
   {"safe mode: events", {"events"}, 8, true, "DEVENQ_SAFE_MODE=1", NULL},
   {"safe mode: scratch and local memory", {"memories"}, 4, false, "DEVENQ_SAFE_MODE=1", NULL},
   {"loop: two rounds", {"chain"}, 3, true, "DEVENQ_SAFE_MODE=0", NULL},
   {"loop: events", {"events"}, 100, true, "DEVENQ_SAFE_MODE=0", NULL},
   {"loop: yielding to the host", {"chain"}, 200, true, "DEVENQ_BUDGET_US=50", NULL},
   {"rate of a chain", {"chain"}, 2000, true, "DEVENQ_SAFE_MODE=0", "links"},
   {"rate of a fan-out", {"fan_out"}, 16384, false, "DEVENQ_SAFE_MODE=0", "children"},
   {"rate of a pipe", {"fill", "drain"}, 1 << 19, false, "DEVENQ_SAFE_MODE=0", "packets"},
};

static void
check(cl_int error, const char *what)
{
   if (error != CL_SUCCESS) {
      printf("FAILED: %s gave error %d\n", what, error);
      exit(1);
   }
}

static cl_device_id
find_device(void)
{
   cl_platform_id platforms[16];
   cl_uint num_platforms = 0;

   clGetPlatformIDs(ARRAY_SIZE(platforms), platforms, &num_platforms);
   for (unsigned i = 0; i < num_platforms && i < ARRAY_SIZE(platforms); i++) {
      cl_device_id devices[16];
      cl_uint num_devices = 0;
      char name[64] = "";

      clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof(name), name, NULL);
      if (!strcmp(name, "Clover"))
         clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_GPU, ARRAY_SIZE(devices), devices,
                        &num_devices);

      for (unsigned j = 0; j < num_devices && j < ARRAY_SIZE(devices); j++) {
         cl_bool has_pipes = CL_FALSE;
         clGetDeviceInfo(devices[j], CL_DEVICE_PIPE_SUPPORT, sizeof(has_pipes), &has_pipes, NULL);
         if (has_pipes)
            return devices[j];
      }
   }

   puts("FAILED: no Clover device has device enqueue. The GPU may be unsupported, or the\n"
        "driver not installed; in a checkout, run this under devenq-run.");
   exit(1);
}

static void
print_firmware(const char *node)
{
   static const struct {
      const char *name;
      unsigned type;
   } engines[] = {
      {"ME", AMDGPU_INFO_FW_GFX_ME},
      {"PFP", AMDGPU_INFO_FW_GFX_PFP},
      {"MEC", AMDGPU_INFO_FW_GFX_MEC},
   };
   const int fd = open(node, O_RDWR | O_CLOEXEC);
   amdgpu_device_handle device;
   uint32_t major, minor, version, feature;

   if (fd < 0)
      return;

   if (!amdgpu_device_initialize(fd, &major, &minor, &device)) {
      printf("Firmware  %s:", node);
      for (unsigned i = 0; i < ARRAY_SIZE(engines); i++) {
         if (!amdgpu_query_firmware_version(device, engines[i].type, 0, 0, &version, &feature))
            printf(" %s %u (features %u)", engines[i].name, version, feature);
      }
      putchar('\n');
      amdgpu_device_deinitialize(device);
   }
   close(fd);
}

static void
describe_system(const struct step *unused)
{
   cl_device_id device = find_device();
   struct utsname system;
   char text[256];

   check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof(text), text, NULL), "clGetDeviceInfo");
   printf("Chip      %s\n", text);
   check(clGetDeviceInfo(device, CL_DEVICE_VERSION, sizeof(text), text, NULL), "clGetDeviceInfo");
   printf("Driver    %s, mesa-devenq " VERSION "\n", text);
   if (!uname(&system))
      printf("Kernel    %s %s\n", system.sysname, system.release);

   drmDevicePtr cards[16];
   const int num_cards = drmGetDevices2(0, cards, ARRAY_SIZE(cards));
   for (int i = 0; i < num_cards; i++) {
      if (cards[i]->available_nodes & 1 << DRM_NODE_RENDER && cards[i]->bustype == DRM_BUS_PCI &&
          cards[i]->deviceinfo.pci->vendor_id == 0x1002)
         print_firmware(cards[i]->nodes[DRM_NODE_RENDER]);
   }
   drmFreeDevices(cards, num_cards);

   if (getenv("AMDGPU_GPU_ID"))
      puts("This GPU is simulated, and the rates are in the simulator's time.");
   putchar('\n');
}

static void CL_CALLBACK
print_notice(const char *text, const void *private_info, size_t size, void *data)
{
   if (strstr(text, "failed"))
      printf("(%s) ", text);
}

/* Returns the nanoseconds until the kernel and its descendants had ended. */
static cl_ulong
run_kernel(cl_command_queue queue, cl_kernel kernel, size_t items)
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
run_step(const struct step *step)
{
   const cl_queue_properties on_host[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
   const cl_queue_properties on_device[] = {
      CL_QUEUE_PROPERTIES,
      CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_ON_DEVICE | CL_QUEUE_ON_DEVICE_DEFAULT, 0};
   const char *source = devenq_check_cl;
   cl_int error, result = 0;

   unsetenv("DEVENQ_SAFE_MODE");
   putenv((char *)step->mode);

   cl_device_id device = find_device();
   cl_context context = clCreateContext(NULL, 1, &device, print_notice, NULL, &error);
   check(error, "clCreateContext");
   cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, on_host, &error);
   check(error, "creating the host queue");
   clCreateCommandQueueWithProperties(context, device, on_device, &error);
   check(error, "creating the device queue");
   cl_mem out = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof(result), &result, &error);
   check(error, "clCreateBuffer");
   cl_mem pipe = clCreatePipe(context, 0, sizeof(cl_int), step->count, NULL, &error);
   check(error, "clCreatePipe");
   cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &error);
   check(clBuildProgram(program, 0, NULL, "-cl-std=CL2.0", NULL, NULL), "clBuildProgram");

   cl_ulong total_ns = 0;
   for (unsigned i = 0; i < ARRAY_SIZE(step->kernels) && step->kernels[i]; i++) {
      cl_kernel kernel = clCreateKernel(program, step->kernels[i], &error);
      check(clSetKernelArg(kernel, 0, sizeof(out), &out), "clSetKernelArg");
      check(clSetKernelArg(kernel, 1, sizeof(step->count), &step->count), "clSetKernelArg");
      if (step->kernels[1])
         check(clSetKernelArg(kernel, 2, sizeof(pipe), &pipe), "clSetKernelArg");
      total_ns += run_kernel(queue, kernel, step->one_item ? 1 : step->count);
   }

   check(clEnqueueReadBuffer(queue, out, CL_TRUE, 0, sizeof(result), &result, 0, NULL, NULL),
         "clEnqueueReadBuffer");
   if (result != step->count) {
      printf("FAILED: counted %d, not %d\n", result, step->count);
      exit(1);
   }

   if (step->unit)
      printf("ok, %.3g million %s a second\n", step->count * 1e3 / total_ns, step->unit);
   else
      puts("ok");
}

/* A child that is stuck in the kernel driver may not die, so it is not waited for. */
static bool
run_in_child(void (*function)(const struct step *), const struct step *step)
{
   int lifeline[2], status;

   fflush(stdout);
   const pid_t child = pipe(lifeline) ? -1 : fork();
   if (child < 0) {
      perror("devenq-check");
      return false;
   }
   if (!child) {
      function(step);
      exit(0);
   }

   close(lifeline[1]);
   const bool ended = poll(&(struct pollfd){.fd = lifeline[0]}, 1, TIME_LIMIT_S * 1000) > 0;
   close(lifeline[0]);
   if (!ended) {
      printf("FAILED: no result after %d seconds\n", TIME_LIMIT_S);
      kill(child, SIGKILL);
      return false;
   }

   waitpid(child, &status, 0);
   if (WIFSIGNALED(status))
      printf("FAILED: %s\n", strsignal(WTERMSIG(status)));
   return status == 0;
}

int
main(int argc, char **argv)
{
   if (argc > 1) {
      const bool asked = !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h");
      fputs(usage, asked ? stdout : stderr);
      return asked ? 0 : 2;
   }

   if (!run_in_child(describe_system, NULL))
      return 1;

   for (unsigned i = 0; i < ARRAY_SIZE(steps); i++) {
      printf("%-38s", steps[i].name);
      if (!run_in_child(run_step, &steps[i]))
         return 1;
   }

   puts("\nAll steps passed.");
   return 0;
}
