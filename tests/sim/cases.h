/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The simulator's unit tests. Each case runs in a process of its own, as a report ends it. */

#ifndef TESTS_SIM_CASES_H
#define TESTS_SIM_CASES_H

#include "gpu.h"

enum ring {
   ANY_RING,
   COMPUTE_RING,
   GRAPHICS_RING,
};

struct test_case {
   const char *name;
   /* Is given the mistake to make. With 0 it makes none, and checks its results. */
   void (*function)(unsigned mistake);
   /* Text that the simulator must print. Without a mistake it must not stop the process. */
   const char *report;
   const char *gfx12_report; /* if it differs there */
   unsigned mistake;

   /* Where the case applies. CLASS_UNKNOWN is no limit. */
   enum amd_gfx_level first_level, last_level;
   enum ring ring;
   /* Options for the simulator: NAME=VALUE, with spaces between. */
   const char *option;
};

#define CASE(test, ...) {.name = #test, .function = test, __VA_ARGS__}
#define MISTAKE(test, which, text, ...)                                                            \
   {.name = #test ":" #which, .function = test, .mistake = which, .report = text, __VA_ARGS__}

/* Each ends with a row of zeros. */
extern const struct test_case kernel_cases[], reset_cases[], job_cases[], packet_cases[],
   shader_cases[], instruction_cases[], wait_cases[], image_cases[], gfx12_cases[];

#endif
