/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#pragma once

#include <stdbool.h>

/* Whether the word is one of AMD's build options that cannot change what a program computes. */
bool devenq_is_amd_hint(const char *word);
