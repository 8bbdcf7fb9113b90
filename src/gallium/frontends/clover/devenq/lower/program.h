/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program's description, as the bytes that a binary keeps. */

#pragma once

#include "amd/devlib/abi/program.h"
#include "util/blob.h"

void devenq_program_write(struct blob *blob, const struct devenq_program *program);

/* Returns NULL if the bytes are not a program. */
struct devenq_program *devenq_program_read(void *mem_ctx, struct blob_reader *blob);
