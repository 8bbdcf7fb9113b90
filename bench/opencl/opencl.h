/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What device.c offers beyond device.h. */

#pragma once

#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#include <CL/cl.h>

#include "device.h"

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

#define MAX_DEVICES 64

/* Every device of every platform. Returns how many there are. */
unsigned opencl_devices(cl_device_id devices[MAX_DEVICES]);

/* The device to use, which is the first unless this is set before a program is built. */
extern cl_device_id opencl_device;

/* Builds a program from kernels/, and makes it the one that device_launch() uses. */
void opencl_build(const char *name, const char *options);
void opencl_build_text(const char *name, const char *text, const char *options);

/* These exist once a program has been built. */
cl_context opencl_context(void);
cl_command_queue opencl_queue(void);

/* Waits for all launches. */
void opencl_finish(void);

/* The files of kernels/, with what they include. The table ends with a null name. */
extern const struct opencl_source {
   const char *name, *text;
} opencl_sources[];

const struct opencl_source *opencl_find_source(const char *name);
