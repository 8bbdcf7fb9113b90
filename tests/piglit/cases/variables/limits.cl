/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

//! options -cl-std=CL2.0 -DLARGE
//! build-fails variable 'a' takes 268435457 bytes, and the limit is 268435456
//! options -cl-std=CL2.0 -DMANY
//! build-fails with 'e', the program's variables exceed the limit of 1073741824 bytes
//! options -cl-std=CL2.0 -DALIGNED
//! build-fails variable 'a' is aligned to 8192 bytes, and the limit is 4096
//! options -cl-std=CL2.0 -DUNDEFINED
//! build-fails undefined variable 'elsewhere'

#if defined(LARGE)
char a[CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE + 1];
#elif defined(MANY)
char a[1 << 28], b[1 << 28], c[1 << 28], d[1 << 28], e[1];
#elif defined(ALIGNED)
__attribute__((aligned(8192))) char a[1];
#else
extern global char elsewhere;
global char *a = &elsewhere;
#endif

kernel void
use(global int *out)
{
   out[0] = a[out[1]];
#ifdef MANY
   out[2] = b[0] + c[0] + d[0] + e[0];
#endif
}
