/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Several groups share a thread block, so the library cannot leave this to the lowering. */

#include "builtins/hidden.h"

local void *
__devenq_group_scratch(void)
{
   return __devenq_target_group()->scratch;
}
