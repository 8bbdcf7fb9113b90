/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The buffer that printf and traps write to. */

#pragma once

#include "types.h"

/* Records follow this header, as u_printf() reads them. One whose number is 0 ends them. */
struct devenq_printf_buffer {
   uint32_t used_B; /* kernels: counts this header, and passes size_B if a record does not fit */
   uint32_t size_B; /* host */
};
DEVENQ_ASSERT_SIZE(devenq_printf_buffer, 8);

/* This follows the buffer's size_B bytes, so that a full buffer cannot hide a trap. */
struct devenq_trap {
   uint32_t line_plus_1; /* kernels: of any trap that was reached; 0 if none was */
};
