/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the files of devenq-check share. */

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include <stdbool.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

struct step {
   const char *name;

   /* This has a process to itself. It prints its result, and exits with 1 if that is a failure. */
   void (*run)(const struct step *step);

   const char *setting; /* an environment variable, or NULL */
   const char *kernels[2];
   int count;
   bool one_item;    /* else there are `count` work-items */
   const char *unit; /* of the rate to report */
};

/* check_steps.c. The list ends with a step that has no name. */
extern const struct step steps[];

/* check_system.c */
void check(cl_int error, const char *what);
cl_device_id find_device(void);
void describe_system(const struct step *unused);
