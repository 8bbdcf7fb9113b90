/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A kernel takes 16 pipes, and the lanes of one wave each name their own. Pipe n
 * holds n + 1 packets, and 16 work-items try to write to it.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! no-spirv O2
//! also binary

//! pipe a 4 1
//! pipe b 4 2
//! pipe c 4 3
//! pipe d 4 4
//! pipe e 4 5
//! pipe f 4 6
//! pipe g 4 7
//! pipe h 4 8
//! pipe i 4 9
//! pipe j 4 10
//! pipe k 4 11
//! pipe l 4 12
//! pipe m 4 13
//! pipe n 4 14
//! pipe o 4 15
//! pipe p 4 16
//! launch put 256 128 a b c d e f g h i j k l m n o p
//! expect 0 : 1..16
//! launch get 256 64 a b c d e f g h i j k l m n o p
//! expect 16 : 1..16

#define FOUR(access, x)                                                                            \
   access pipe int x##0, access pipe int x##1, access pipe int x##2, access pipe int x##3
#define SIXTEEN(access) FOUR(access, a), FOUR(access, b), FOUR(access, c), FOUR(access, d)

#define OF_FOUR(n, x) ((n) % 4 == 0 ? x##0 : (n) % 4 == 1 ? x##1 : (n) % 4 == 2 ? x##2 : x##3)
#define OF_SIXTEEN(n)                                                                              \
   ((n) < 4 ? OF_FOUR(n, a) : (n) < 8 ? OF_FOUR(n, b) : (n) < 12 ? OF_FOUR(n, c) : OF_FOUR(n, d))

void
put_one(global int *out, write_only pipe int p, int n)
{
   if (write_pipe(p, &n) == 0)
      atomic_inc(&out[n]);
}

void
get_one(global int *out, read_only pipe int p, int n)
{
   int value;

   if (read_pipe(p, &value) == 0 && value == n && (int)get_pipe_max_packets(p) == n + 1)
      atomic_inc(&out[16 + n]);
}

kernel void
put(global int *out, SIXTEEN(write_only))
{
   int n = get_global_id(0) % 16;
   put_one(out, OF_SIXTEEN(n), n);
}

kernel void
get(global int *out, SIXTEEN(read_only))
{
   int n = get_global_id(0) * 7 % 16;
   get_one(out, OF_SIXTEEN(n), n);
}
