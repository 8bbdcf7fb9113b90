/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The probe chooses the safe mode on a GPU that runs stale commands or hangs, and says so once to
 * each context. It runs once for all the processes that share a disk cache, whatever becomes of it.
 *
 * This runs itself under several settings of the simulator, with a cache that starts empty.
 */

#include <fcntl.h>
#include <ftw.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

#define LINKS 20

/* What a child saw, as bits of its exit status. A failed check gives 1. */
enum {
   PROBED = 1 << 1,
   REFUSED = 1 << 2, /* Its first tree could not be launched. */
   TOLD_STALE = 1 << 3,
   TOLD_HUNG = 1 << 4,
   SAFE = 1 << 5,
   ABORTED = 1 << 6,
};

static const char source[] =
   "kernel void chain(global int *out)\n"
   "{\n"
   "   barrier(CLK_GLOBAL_MEM_FENCE);\n"
   "   if (get_global_id(0) == 0 && ++out[0] < LINKS)\n"
   "      enqueue_kernel(get_default_queue(), CLK_ENQUEUE_FLAGS_NO_WAIT, ndrange_1D(128, 64),\n"
   "                     ^{ chain(out); });\n"
   "}\n";

static unsigned seen, num_notices;

static void CL_CALLBACK
note(const char *text, const void *private_info, size_t size, void *data)
{
   num_notices++;
   seen |= (strstr(text, "stale") ? TOLD_STALE : 0) | (strstr(text, "did not end") ? TOLD_HUNG : 0);
}

static long
total(const char *key)
{
   char *text = test_read_file("totals");
   const char *found = strstr(text, key);
   const long value = found ? strtol(found + strlen(key), NULL, 10) : 0;

   free(text);
   return value;
}

/* Runs the chain in a new context, twice. Returns the dispatches that were made while an event held
 * both back, which are the probe's.
 */
static long
run_in_new_context(struct test *t)
{
   t->context = clCreateContext(NULL, 1, &t->device, note, NULL, NULL);
   t->queue = clCreateCommandQueueWithProperties(t->context, t->device, NULL, NULL);
   num_notices = 0;

   const long before = total("\"dispatches\":");
   test_device_queue(t, 16384, true);
   CHECK_EQ(total("\"dispatches\":"), before);

   cl_mem out = test_buffer(t, sizeof(cl_int));
   cl_kernel chain = TEST_KERNEL(test_build(t, source, "-cl-std=CL2.0 -DLINKS=20"), "chain", out);
   cl_event gate = clCreateUserEvent(t->context, NULL);
   const size_t one = 1;

   CHECK_CL(clFinish(t->queue));
   const long start = total("\"dispatches\":");
   for (unsigned tries = 0; tries < 2; tries++) {
      if (clEnqueueNDRangeKernel(t->queue, chain, 1, NULL, &one, NULL, 1, &gate, NULL))
         seen |= REFUSED;
   }
   const long dispatches = total("\"dispatches\":") - start;
   CHECK_EQ(num_notices, !!(seen & (TOLD_STALE | TOLD_HUNG)));

   /* Without a probe, it would be the chain that hung. */
   if (getenv("AMDGPU_SIM_HANG_DISPATCH") && !before && !dispatches)
      _exit(seen);

   const long submissions = total("\"submissions\":");
   CHECK_CL(clSetUserEventStatus(gate, CL_COMPLETE));
   CHECK_EQ(test_read_int(t, out, 0), seen & REFUSED && !before ? LINKS : LINKS + 1);
   seen |= total("\"submissions\":") - submissions >= LINKS ? SAFE : 0;
   return dispatches;
}

static int
run_child(void)
{
   struct test t;

   CHECK_CL(clGetPlatformIDs(1, &t.platform, NULL));
   CHECK_CL(clGetDeviceIDs(t.platform, CL_DEVICE_TYPE_ALL, 1, &t.device, NULL));

   const bool has_probed = run_in_new_context(&t);
   CHECK_EQ(run_in_new_context(&t), 0);
   return seen | (has_probed ? PROBED : 0);
}

/* Returns what a child saw. Either of its settings may be NULL. */
static unsigned
spawn(char *setting, char *other)
{
   int status;

   CHECK(!close(creat("totals", 0600)));
   const pid_t child = fork();
   if (!child) {
      if (setting)
         putenv(setting);
      if (other)
         putenv(other);

      /* The simulator's report of a rule that was broken on purpose would fail the test. */
      if (getenv("AMDGPU_SIM_DROP"))
         CHECK(freopen("/dev/null", "w", stderr));
      execl("/proc/self/exe", "probe", "child", NULL);
      _exit(1);
   }

   CHECK_EQ(waitpid(child, &status, 0), child);
   return WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status) == SIGABRT ? ABORTED : 1;
}

static int
delete_file(const char *path, const struct stat *info, int kind, struct FTW *walk)
{
   return remove(path);
}

int
main(int argc, char **argv)
{
   if (argc > 1)
      return run_child();

   char folder[] = "/tmp/devenq-probe-XXXXXX";
   CHECK(mkdtemp(folder) && !chdir(folder));
   setenv("MESA_SHADER_CACHE_DIR", folder, true);
   setenv("MESA_SHADER_CACHE_DISABLE", "false", true);
   setenv("AMDGPU_SIM_STATS", "totals", true);
   unsetenv("AMDGPU_SIM_STALE");
   unsetenv("DEVENQ_SAFE_MODE");

   CHECK_EQ(spawn("DEVENQ_SAFE_MODE=1", "AMDGPU_SIM_STALE=all"), SAFE);
   CHECK_EQ(spawn("DEVENQ_SAFE_MODE=0", NULL), 0);

   /* A probe that could not be submitted is no verdict. */
   CHECK_EQ(spawn("AMDGPU_SIM_FAIL_SUBMISSION=1", NULL), REFUSED | PROBED);
   CHECK_EQ(spawn(NULL, NULL), 0);
   CHECK_EQ(spawn("MESA_SHADER_CACHE_DISABLE=true", NULL), PROBED);

   CHECK_EQ(spawn("AMDGPU_SIM_STALE=all", NULL), PROBED | TOLD_STALE | SAFE);
   CHECK_EQ(spawn("AMDGPU_SIM_STALE=all", NULL), TOLD_STALE | SAFE);
   CHECK_EQ(spawn("AMDGPU_SIM_STALE=entered", NULL), PROBED | TOLD_STALE | SAFE);

   CHECK_EQ(spawn("AMDGPU_SIM_HANG_DISPATCH=3", NULL), PROBED | TOLD_HUNG | SAFE);
   CHECK_EQ(spawn("AMDGPU_SIM_HANG_DISPATCH=3", NULL), TOLD_HUNG);

   /* Here the process does not outlive its probe. */
   CHECK_EQ(spawn("AMDGPU_SIM_DROP=refetch", NULL), ABORTED);
   CHECK_EQ(spawn("AMDGPU_SIM_DROP=refetch", NULL), TOLD_HUNG | SAFE);

   CHECK_EQ(spawn(NULL, NULL), 0);
   CHECK(!nftw(folder, delete_file, 8, FTW_DEPTH | FTW_PHYS));
   return test_pass();
}
