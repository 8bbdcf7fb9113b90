/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the simulator says on stderr. */

#ifndef SIM_REPORT_H
#define SIM_REPORT_H

#include <inttypes.h>

#include "util/macros.h"

void sim_log(const char *format, ...) PRINTFLIKE(1, 2);

/* Reports a broken rule. The process aborts, unless the handler leaves by a jump. */
NORETURN void sim_fault(const char *format, ...) PRINTFLIKE(1, 2);

/* Names the function that prints each fault on this thread, with what the GPU was doing. */
void sim_set_fault_handler(void (*handle)(void *data, const char *message), void *data);

/* For a fault that the process outlives: it must still not be able to end with success. */
void sim_defer_abort(void);
void sim_abort_if_deferred(void);

/* Aborts if an allocation failed, as a job has no way to fail for want of host memory. */
void *sim_check_alloc(void *allocation);

#endif
