/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Times the workloads on any OpenCL platform that has device enqueue. Only child processes
 * call OpenCL, one for each workload, so a driver that fails or hangs loses only that row.
 */

#include <errno.h>
#include <fcntl.h>
#include <getopt.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "opencl.h"
#include "report.h"
#include "workloads/workloads.h"

/* The quick size gets few iterations too. */
static void
run_picture(unsigned width, unsigned unused)
{
   run_demo(width, width < 1024 ? 16 : 512);
}

/* None needs more than a queue of 8 MiB and 1,024 events. */
static const struct entry {
   const char *name;
   void (*run)(unsigned size, unsigned option);
   const char *unit;
   unsigned size, quick_size, option;
} entries[] = {
   {"plain", run_plain, "groups", 65536, 256, 0},
   {"fan-out", run_fan_out, "children", 65536, 256, 0},
   {"uneven", run_uneven, "children", 65536, 256, 0},
   {"tasks", run_tasks, "tasks", 65536, 256, 0},
   {"tree", run_tree, "nodes", 65535, 255, 0},
   {"chain", run_chain, "links", 1000, 20, 0},
   {"host-chain", run_host_chain, "links", 1000, 20, 0},
   {"event-chain", run_event_chain, "links", 1000, 20, 0},
   {"nested-chain", run_nested_chain, "links", 1000, 20, 0},
   {"markers", run_markers, "markers", 15, 2, 0},
   {"search", run_search, "vertices", 1000000, 1000, 0},
   {"grid-search", run_grid_search, "a side", 512, 8, 0},
   {"demo", run_picture, "pixels wide", 2048, 512, 0},
   {"pipes-4", run_pipes, "packets", 1 << 24, 1024, 4},
   {"pipes-64", run_pipes, "packets", 1 << 20, 512, 64},
   {"pipes-1024", run_pipes, "packets", 1 << 16, 256, 1024},
};

static const char usage[] =
   "usage: devenq-bench [OPTION...] [WORKLOAD...]\n"
   "\n"
   "Times device enqueue and pipes on any OpenCL platform, and checks every result.\n"
   "\n"
   "  --list         print the devices that have device enqueue, and the workloads\n"
   "  --device N     use that device of the list; the default is 1\n"
   "  --json         print JSON, not a table\n"
   "  --runs N       run each workload N times, up to 1000; the default is 11\n"
   "  --timeout S    give up on a workload after S seconds; the default is 120\n"
   "  --quick        use tiny sizes, to see that everything works\n";

unsigned device_runs = 11;

static struct {
   unsigned device, timeout_s;
   bool list, json, quick;
   bool chosen[ARRAY_SIZE(entries)];
} options = {.device = 1, .timeout_s = 120};

/* What the child processes write. */
static struct {
   unsigned num_devices;
   struct device_info devices[MAX_DEVICES];
   struct result result;
} *shared;

static struct timespec start;

void
device_begin(void)
{
   opencl_finish();
   clock_gettime(CLOCK_MONOTONIC, &start);
}

void
device_end(const char *label)
{
   struct result *r = &shared->result;
   struct timespec end;
   unsigned i = 0;

   opencl_finish();
   clock_gettime(CLOCK_MONOTONIC, &end);

   while (i < r->num_parts && strcmp(r->parts[i].label, label) != 0)
      i++;
   if (i == MAX_PARTS || r->parts[i].num_runs == MAX_RUNS)
      fail("%s has too many parts or runs", r->name);
   if (i == r->num_parts)
      snprintf(r->parts[r->num_parts++].label, sizeof(r->parts[i].label), "%s", label);

   r->parts[i].us[r->parts[i].num_runs++] =
      (end.tv_sec - start.tv_sec) * 1e6 + (end.tv_nsec - start.tv_nsec) / 1e3;
}

/* Before OpenCL 2.0 the query fails, and from 3.0 on it gives 0 without the feature. */
static unsigned
find_devices(cl_device_id devices[MAX_DEVICES])
{
   const unsigned total = opencl_devices(devices);
   unsigned count = 0;

   for (unsigned i = 0; i < total; i++) {
      cl_uint num_queues = 0;

      clGetDeviceInfo(devices[i], CL_DEVICE_MAX_ON_DEVICE_QUEUES, sizeof(num_queues), &num_queues,
                      NULL);
      if (num_queues)
         devices[count++] = devices[i];
   }
   return count;
}

static void
describe_devices(const struct entry *unused)
{
   cl_device_id devices[MAX_DEVICES];

   shared->num_devices = find_devices(devices);
   for (unsigned i = 0; i < shared->num_devices; i++) {
      struct device_info *info = &shared->devices[i];
      cl_platform_id platform = NULL;

      clGetDeviceInfo(devices[i], CL_DEVICE_PLATFORM, sizeof(platform), &platform, NULL);
      clGetPlatformInfo(platform, CL_PLATFORM_NAME, TEXT_B, info->platform, NULL);
      clGetDeviceInfo(devices[i], CL_DEVICE_NAME, TEXT_B, info->name, NULL);
      clGetDeviceInfo(devices[i], CL_DRIVER_VERSION, TEXT_B, info->driver, NULL);
   }
}

static void
run_entry(const struct entry *entry)
{
   cl_device_id devices[MAX_DEVICES];

   if (find_devices(devices) != shared->num_devices)
      fail("the list of devices has changed");
   opencl_device = devices[options.device - 1];
   entry->run(shared->result.size, entry->option);
}

/* Returns why the function failed, or NULL. A child that is stuck in the kernel driver may
 * not die, so it is not waited for.
 */
static const char *
run_in_child(void (*function)(const struct entry *), const struct entry *entry)
{
   int lifeline[2], status;

   fflush(stdout);
   const pid_t child = pipe2(lifeline, O_CLOEXEC) ? -1 : fork();
   if (child < 0)
      fail("cannot start a process: %s", strerror(errno));
   if (!child) {
      /* What a driver prints must not end up in the JSON. */
      dup2(STDERR_FILENO, STDOUT_FILENO);
      function(entry);
      exit(EXIT_SUCCESS);
   }

   close(lifeline[1]);
   const bool ended = ppoll(&(struct pollfd){.fd = lifeline[0]}, 1,
                            &(struct timespec){.tv_sec = options.timeout_s}, NULL) > 0;
   close(lifeline[0]);
   if (!ended) {
      kill(child, SIGKILL);
      return "out of time";
   }

   waitpid(child, &status, 0);
   if (WIFSIGNALED(status))
      return "it crashed";
   return status ? "an error or a wrong result" : NULL;
}

static __attribute__((noreturn)) void
refuse(const char *what, const char *text)
{
   fprintf(stderr, "devenq-bench: '%s' is not %s; try --help or --list\n", text, what);
   exit(2);
}

static unsigned
number_up_to(unsigned most, const char *what)
{
   char *end;
   const long number = strtol(optarg, &end, 10);

   if (*end || number < 1 || number > most)
      refuse(what, optarg);
   return number;
}

static void
parse_options(int argc, char **argv)
{
   static const struct option names[] = {
      {"device", required_argument, NULL, 'd'},  {"help", no_argument, NULL, 'h'},
      {"json", no_argument, NULL, 'j'},          {"list", no_argument, NULL, 'l'},
      {"quick", no_argument, NULL, 'q'},         {"runs", required_argument, NULL, 'r'},
      {"timeout", required_argument, NULL, 't'}, {NULL, 0, NULL, 0},
   };

   for (int letter; (letter = getopt_long(argc, argv, "h", names, NULL)) != -1;) {
      switch (letter) {
      case 'd':
         options.device = number_up_to(MAX_DEVICES, "a device's number");
         break;
      case 'j':
         options.json = true;
         break;
      case 'l':
         options.list = true;
         break;
      case 'q':
         options.quick = true;
         break;
      case 'r':
         device_runs = number_up_to(MAX_RUNS, "a number of runs from 1 to 1000");
         break;
      case 't':
         options.timeout_s = number_up_to(INT32_MAX, "a whole number of seconds");
         break;
      default:
         fputs(usage, letter == 'h' ? stdout : stderr);
         exit(letter == 'h' ? EXIT_SUCCESS : 2);
      }
   }

   memset(options.chosen, optind == argc, sizeof(options.chosen));
   for (int arg = optind; arg < argc; arg++) {
      unsigned i = 0;

      while (i < ARRAY_SIZE(entries) && strcmp(entries[i].name, argv[arg]) != 0)
         i++;
      if (i == ARRAY_SIZE(entries))
         refuse("a workload", argv[arg]);
      options.chosen[i] = true;
   }
}

static void
print_lists(void)
{
   puts(shared->num_devices ? "Devices:" : "No device has device enqueue.");
   for (unsigned i = 0; i < shared->num_devices; i++)
      printf("  %u  %s: %s\n", i + 1, shared->devices[i].platform, shared->devices[i].name);

   puts("Workloads:");
   for (unsigned i = 0; i < ARRAY_SIZE(entries); i++)
      printf("  %-14s%u %s\n", entries[i].name, entries[i].size, entries[i].unit);
}

/* Returns whether all were right. */
static bool
run_chosen(void)
{
   struct result *result = &shared->result;
   bool all_right = true, is_first = true;

   report_begin(options.json, &shared->devices[options.device - 1], device_runs);
   for (unsigned i = 0; i < ARRAY_SIZE(entries); i++) {
      const struct entry *entry = &entries[i];
      if (!options.chosen[i])
         continue;

      *result = (struct result){
         .name = entry->name,
         .unit = entry->unit,
         .size = options.quick ? entry->quick_size : entry->size,
      };
      result->failure = run_in_child(run_entry, entry);
      report_result(options.json, result, is_first);
      all_right &= !result->failure;
      is_first = false;
   }
   report_end(options.json);
   return all_right;
}

int
main(int argc, char **argv)
{
   parse_options(argc, argv);

   shared = mmap(NULL, sizeof(*shared), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
   if (shared == MAP_FAILED)
      fail("out of memory");

   const char *failure = run_in_child(describe_devices, NULL);
   if (failure)
      fail("looking for devices failed: %s", failure);

   if (options.list) {
      print_lists();
      return EXIT_SUCCESS;
   }
   if (!shared->num_devices)
      fail("no OpenCL device has device enqueue; in a checkout, run this under devenq-run");
   if (options.device > shared->num_devices)
      fail("there is no device %u; try --list", options.device);

   const bool all_right = run_chosen();
   if (fflush(stdout) || ferror(stdout))
      fail("cannot write the results");
   return all_right ? EXIT_SUCCESS : EXIT_FAILURE;
}
