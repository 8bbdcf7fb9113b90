/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A program's names may be those of libclc's tables, or of built-ins. */

//! no-spirv O0 O2

//! options -DTABLE
//! launch LOGE_TBL 1 1
//! expect 0 : 1000
//! clear

//! options -DOVERLOAD
//! launch run 1 1
//! expect 0 : 3 25 -3
//! clear

//! options -DOTHER_SIGNATURE
//! launch step 1 1
//! expect 0 : 1
//! clear

//! options -DSAME_SIGNATURE
//! launch run 1 1
//! expect 0 : 42

//! options -DRESERVED
//! build-fails error: the name '__devenq_block_0' is reserved

#if defined(TABLE)
kernel void
LOGE_TBL(global int *out)
{
   out[0] = rint(1000 * log1p(M_E_F - 1 + out[1]));
}
#elif defined(OVERLOAD)
__attribute__((overloadable)) int
min(int a, int b, int c)
{
   return min(a, min(b, c));
}

__attribute__((overloadable)) int
sign(int x)
{
   return -3;
}

kernel void
run(global int *out)
{
   out[0] = min(5, 3, 4);
   out[1] = 25 * sign(0.5f);
   out[2] = sign(1);
}
#elif defined(OTHER_SIGNATURE)
kernel void
step(global int *out)
{
   out[0] = step(1.0f, 2.0f + out[1]);
}
#elif defined(SAME_SIGNATURE)
static int
popcount(int x)
{
   return 42;
}

kernel void
run(global int *out)
{
   out[0] = popcount(out[1]);
}
#elif defined(RESERVED)
kernel void
__devenq_block_0(void)
{
}
#endif
