/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "message.h"

/* Where devenq-compiler is. */
const char *devenq_compiler_path(void);

/* Has devenq-compiler carry out a request. If it cannot, the reply is a failed build. */
struct devenq_reply devenq_run_compiler(void *mem_ctx, const struct devenq_request *request);
