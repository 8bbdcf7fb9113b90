/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "device.h"
#include "test.h"

/* A device queue holds one command for each of these. */
#define COMMAND_B 128

/* Builds a program from kernels/, and makes it the one that device_launch() uses. */
void opencl_build(const char *name, const char *options);
