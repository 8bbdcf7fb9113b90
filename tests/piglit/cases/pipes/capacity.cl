/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Of 2,048 writers, exactly as many succeed as the pipe holds. As many readers
 * do, and they get the packets of those writers.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! also unoptimised

//! pipe p 4 1
//! launch fill 2048 128 p
//! launch drain 2048 64 p
//! expect 2048 : 1 1
//! pipe p 4 63
//! launch fill 2048 128 p
//! launch drain 2048 64 p
//! expect 2048 : 64 64
//! pipe p 4 1000
//! launch fill 2048 128 p
//! launch fill 2048 128 p
//! expect 2048 : 1064 64
//! launch drain 2048 64 p
//! launch drain 2048 64 p
//! expect 2048 : 1064 1064
//! pipe p 4 1024
//! launch fill 2048 256 p
//! launch drain 2048 256 p
//! expect 2048 : 2088 2088
//! expect 0 x2048 : 0

kernel void
fill(global int *out, write_only pipe int p)
{
   int id = get_global_id(0);

   if (write_pipe(p, &id) == 0) {
      out[id]++;
      atomic_inc(&out[2048]);
   }
}

kernel void
drain(global int *out, read_only pipe int p)
{
   int id;

   if (read_pipe(p, &id) == 0) {
      atomic_dec(&out[id]);
      atomic_inc(&out[2049]);
   }
}
