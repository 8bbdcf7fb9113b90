/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Readers see nothing from an open reservation on, and writers get no room from
 * an open one, whatever has been committed after it.
 */

//! also DEVENQ_DEBUG=sharedpipes
//! pipe p 4 3
//! launch both 1 1 p p
//! expect 0 : 10 0 11 12 0 1

kernel void
both(global int *out, write_only pipe int to, read_only pipe int from)
{
   int values[] = {10, 11, 12};

   write_pipe(to, &values[0]);
   reserve_id_t open = reserve_write_pipe(to, 1);
   write_pipe(to, open, 0, &values[1]);
   write_pipe(to, &values[2]);

   reserve_id_t reading = reserve_read_pipe(from, 1);
   read_pipe(from, reading, 0, &out[0]);
   read_pipe(from, &out[1]);

   commit_write_pipe(to, open);
   read_pipe(from, &out[2]);
   read_pipe(from, &out[3]);

   out[4] = write_pipe(to, &values[0]) == 0;
   commit_read_pipe(from, reading);
   out[5] = write_pipe(to, &values[0]) == 0;
}
