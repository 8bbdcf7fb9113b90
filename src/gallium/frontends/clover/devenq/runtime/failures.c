/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "failures.h"

#include <inttypes.h>

#include "util/log.h"

struct failure {
   const char *call;
   unsigned line;
   int status;
   uint64_t count;
};

const char *
devenq_failure_reason(int status)
{
   switch (status) {
   case -5:
      return "CLK_OUT_OF_RESOURCES: too much local memory, or too long a wait list";
   case -51:
      return "CLK_INVALID_ARG_SIZE: a local argument has size 0";
   case -57:
      return "CLK_INVALID_EVENT_WAIT_LIST: the list and its length disagree, or an event is "
             "invalid";
   case -100:
      return "CLK_EVENT_ALLOCATION_FAILURE: all events are in use; are they released?";
   case -102:
      return "CLK_INVALID_QUEUE: the queue is null or not this launch's; is there a default queue?";
   case -160:
      return "CLK_INVALID_NDRANGE: a size is 0 or too large, or the groups must be uniform";
   case -161:
      return "CLK_DEVICE_QUEUE_FULL: make the queue with a larger CL_QUEUE_SIZE";
   default:
      return "CLK_ENQUEUE_FAILURE";
   }
}

void
devenq_count_failure(struct util_dynarray *failures, const char *call, unsigned line, int status)
{
   util_dynarray_foreach (failures, struct failure, failure) {
      if (failure->call == call && failure->line == line && failure->status == status) {
         failure->count++;
         return;
      }
   }

   struct failure *first = util_dynarray_grow(failures, struct failure, 1);
   if (first)
      *first = (struct failure){call, line, status, 1};
}

void
devenq_print_failures(const struct util_dynarray *failures, const char *kernel)
{
   util_dynarray_foreach (failures, struct failure, failure) {
      mesa_logw("%s at line %u, under kernel '%s', failed %" PRIu64 " time(s) with %s",
                failure->call, failure->line, kernel, failure->count,
                devenq_failure_reason(failure->status));
   }
}
