/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The wave that fills a pipe takes one more atomic to hand back what did not fit. */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 50
//! launch put 32 32 p
//! launch put 32 32 p
//! expect 0 x18 : 2
//! expect 18 x14 : 1
//! stats global_atomics == 5

kernel void
put(global int *out, write_only pipe int p)
{
   int id = get_global_id(0);
   out[id] += write_pipe(p, &id) == 0;
}
