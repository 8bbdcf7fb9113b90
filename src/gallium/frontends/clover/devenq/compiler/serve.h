/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The beginning and the end of a program that process.c starts. */

#pragma once

#include "message.h"

/* Limits the process's time and memory, has it die with its parent, reads the request and makes an
 * empty reply. It ends the process if there is no request.
 */
void devenq_begin_serving(void *mem_ctx, struct devenq_request *request,
                          struct devenq_reply *reply);

_Noreturn void devenq_end_serving(const struct devenq_reply *reply);
