/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A command that the host carries out. */

#include "command.h"

struct host_call {
   struct devenq_command base;
   void (*call)(void *data), (*destroy)(void *data);
   void *data;
};

static bool
call_fits(struct devenq_command *command, const struct devenq_batch *batch)
{
   return !batch->has_tree;
}

/* The call may change memory that a later write would take when it is recorded. */
static cl_int
call_record(struct devenq_command *command, struct devenq_batch *batch)
{
   batch->writes_host = true;
   return CL_SUCCESS;
}

static cl_int
call_retire(struct devenq_command *command, double slowness)
{
   const struct host_call *host = (struct host_call *)command;

   host->call(host->data);
   return CL_COMPLETE;
}

static void
call_finish(struct devenq_command *command)
{
   const struct host_call *host = (struct host_call *)command;
   host->destroy(host->data);
}

struct devenq_command *
devenq_host_call(void (*call)(void *data), void (*destroy)(void *data), void *data)
{
   static const struct devenq_command_kind kind = {
      .fits = call_fits,
      .record = call_record,
      .retire = call_retire,
      .finish = call_finish,
   };
   struct host_call *host = devenq_command_create(&kind, sizeof(*host), 0);
   if (!host) {
      destroy(data);
      return NULL;
   }

   host->call = call;
   host->destroy = destroy;
   host->data = data;
   return &host->base;
}
