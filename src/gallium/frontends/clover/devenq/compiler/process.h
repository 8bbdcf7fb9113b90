/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include "message.h"

/* Where devenq-compiler, devenq-translator and our copy of libclc are. */
const char *devenq_compiler_path(void);
const char *devenq_translator_path(void);
const char *devenq_libclc_path(void);

/* Has devenq-compiler carry out a request. If it cannot, the reply is a failed build. */
struct devenq_reply devenq_run_compiler(void *mem_ctx, const struct devenq_request *request);

/* Likewise for devenq-translator, whose binary is bitcode for spir64 unless it is to inspect. */
struct devenq_reply devenq_run_translator(void *mem_ctx, const struct devenq_request *request);
