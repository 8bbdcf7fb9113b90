/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A forked child can exit, and an exit handler that runs after the driver's can finish work. */

#include <sys/wait.h>
#include <unistd.h>

#include "counting.h"

static struct counting c;
static pid_t parent;

static void
finish_late(void)
{
   if (getpid() == parent) {
      CHECK_EQ(take_count(&c, c.t.queue), 3);
      counting_pass(&c);
   }
}

int
main(void)
{
   /* Handlers run in reverse order, and the driver is not loaded yet. */
   atexit(finish_late);
   parent = getpid();
   c = counting_open();
   CHECK_EQ(test_wait(launch_after(c.t.queue, c.tree, NULL)), CL_COMPLETE);

   /* A child has no workers. It is told so, and may release a queue as C++ destructors do. */
   if (!fork()) {
      CHECK_EQ(clFinish(c.other), CL_OUT_OF_RESOURCES);
      CHECK_CL(clReleaseCommandQueue(c.other));
      exit(0);
   }

   int status;
   CHECK(wait(&status) > 0);
   CHECK_EQ(status, 0);

   CHECK_CL(clReleaseEvent(launch_after(c.t.queue, c.slow, NULL)));
   CHECK_CL(clReleaseEvent(launch_after(c.t.queue, c.tree, NULL)));
   CHECK_CL(clFlush(c.t.queue));
   return 0;
}
