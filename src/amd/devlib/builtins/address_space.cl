/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The built-ins that ask where a generic pointer points. Clang calls the first
 * three by these names, whatever the pointer's type.
 */

#include "builtin.h"
#include "target/target.h"

__global void *
__to_global(void *pointer)
{
   return devenq_is_local(pointer) || devenq_is_private(pointer) ? NULL : (__global void *)pointer;
}

__local void *
__to_local(void *pointer)
{
   return devenq_is_local(pointer) ? (__local void *)pointer : NULL;
}

__private void *
__to_private(void *pointer)
{
   return devenq_is_private(pointer) ? (__private void *)pointer : NULL;
}

cl_mem_fence_flags OVERLOAD
get_fence(const void *pointer)
{
   return devenq_is_local(pointer) ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}

cl_mem_fence_flags OVERLOAD
get_fence(void *pointer)
{
   return get_fence((const void *)pointer);
}
