/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Khronos's translator is tested mostly on what it writes itself, and a distribution's copy is not
 * ours to correct. So these passes first rewrite a module into forms that it reads correctly. Their
 * results are for the translator alone, and need not declare the capabilities that they use.
 */

#pragma once

#include "builder.h"

/* Returns why the device cannot take a valid module, or NULL. */
const char *spirv_find_obstacle(struct spirv_module *module, unsigned wave_size);

/* Appends a devenq_constant for each of the module's specialisation constants. */
void spirv_list_constants(const struct spirv_module *module, struct util_dynarray *constants);

/* main.c runs these in order. The opening comment of each one's file says what it is for. */
spirv_pass spirv_specialise;
spirv_pass spirv_fold_constants;
spirv_pass spirv_remove_copies;
spirv_pass spirv_drop_hints;
spirv_pass spirv_sink_constants;
spirv_pass spirv_separate_kernels;
spirv_pass spirv_copy_inputs;
spirv_pass spirv_fix_scopes;
spirv_pass spirv_rewrite_enqueues;
spirv_pass spirv_rewrite_images;
spirv_pass spirv_rewrite_composites;
spirv_pass spirv_rewrite_arithmetic;
spirv_pass spirv_convert_operands;
spirv_pass spirv_initialise_variables;
spirv_pass spirv_name_globals;
