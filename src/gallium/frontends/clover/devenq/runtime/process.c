/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What happens to the workers when the process forks or exits.
 *
 * exit() destroys the driver's and LLVM's static objects while other threads run, so the
 * workers must be out of the driver by then. They are only paused, not joined: an exit handler
 * of the application's that runs after ours may still finish its work.
 */

#include <pthread.h>
#include <stdlib.h>

#include "command.h"

mtx_t devenq_lock;

/* Under the lock. */
static cnd_t changed;
static bool is_paused;
static unsigned num_in_driver;

/* Written only while the process has one thread. */
static bool has_forked;

/* A worker calls the context's error callback, which may call exit(). */
static _Thread_local bool is_in_driver;

static void
pause_workers(void)
{
   if (has_forked)
      return;

   mtx_lock(&devenq_lock);
   is_paused = true;
   while (is_paused && num_in_driver > is_in_driver)
      cnd_wait(&changed, &devenq_lock);
   mtx_unlock(&devenq_lock);
}

void
devenq_resume_workers(void)
{
   if (is_paused) {
      is_paused = false;
      cnd_broadcast(&changed);
   }
}

void
devenq_enter_driver(void)
{
   while (is_paused)
      cnd_wait(&changed, &devenq_lock);

   num_in_driver++;
   is_in_driver = true;
   mtx_unlock(&devenq_lock);
}

void
devenq_leave_driver(void)
{
   mtx_lock(&devenq_lock);
   is_in_driver = false;
   num_in_driver--;
   if (is_paused)
      cnd_broadcast(&changed);
}

bool
devenq_is_in_driver(void)
{
   return is_in_driver;
}

/* A child must not inherit the lock from a thread that it does not have. */
static void
before_fork(void)
{
   mtx_lock(&devenq_lock);
}

static void
after_fork_in_parent(void)
{
   mtx_unlock(&devenq_lock);
}

static void
after_fork_in_child(void)
{
   has_forked = true;
   mtx_unlock(&devenq_lock);
}

bool
devenq_has_forked(void)
{
   return has_forked;
}

static void
init_once(void)
{
   mtx_init(&devenq_lock, mtx_plain);
   cnd_init(&changed);
   pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);

   /* The screen is older than this, so the handlers that it registered run later. */
   atexit(pause_workers);
}

void
devenq_init_process(void)
{
   static once_flag once = ONCE_FLAG_INIT;
   call_once(&once, init_once);
}
