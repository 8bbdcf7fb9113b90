/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

/* Each takes the size of the type in bytes. */
void run_math(unsigned type_B, unsigned with_ocml);
void run_short_math(unsigned type_B, unsigned unused);
