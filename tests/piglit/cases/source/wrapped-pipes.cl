/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A pipe may be in the parentheses that macros put round their arguments. */

//! no-spirv O0 O2

//! pipe p 8 16
//! launch put 1 1 p
//! launch get 1 1 p
//! expect 0 : 4 16 1 2 3 4 5 6 7 8

/* The lint uses plain clang, which crashes on these parentheses. */
#ifdef __clang_analyzer__
#define WRAPPED(x) x
#else
#define WRAPPED(x) (x)
#endif

#define WRITE(p, ...)      write_pipe(WRAPPED(p), __VA_ARGS__)
#define READ(p, ...)       read_pipe(WRAPPED(p), __VA_ARGS__)
#define RESERVE(how, p, n) how##_pipe(WRAPPED(p), (n))
#define COMMIT(how, p, id) how##_pipe(WRAPPED(p), (id))

struct pair {
   int a, b;
};

kernel void
put(global int *out, write_only pipe struct pair p)
{
   WRITE(WRAPPED(WRAPPED(p)), &(struct pair){1, 2});

   reserve_id_t id = RESERVE(reserve_write, p, 1);
   WRITE(p, id, 0, &(struct pair){3, 4});
   COMMIT(commit_write, p, id);

   id = RESERVE(work_group_reserve_write, p, 1);
   WRITE(p, id, 0, &(struct pair){5, 6});
   COMMIT(work_group_commit_write, p, id);

   id = RESERVE(sub_group_reserve_write, p, 1);
   WRITE(p, id, 0, &(struct pair){7, 8});
   COMMIT(sub_group_commit_write, p, id);
}

kernel void
get(global int *out, read_only pipe struct pair p)
{
   global struct pair *pairs = (global struct pair *)&out[2];

   out[0] = get_pipe_num_packets((p));
   out[1] = get_pipe_max_packets((p));
   READ(WRAPPED(p), &pairs[0]);

   reserve_id_t id = RESERVE(reserve_read, p, 1);
   READ(p, id, 0, &pairs[1]);
   COMMIT(commit_read, p, id);

   id = RESERVE(work_group_reserve_read, p, 1);
   READ(p, id, 0, &pairs[2]);
   COMMIT(work_group_commit_read, p, id);

   id = RESERVE(sub_group_reserve_read, p, 1);
   READ(p, id, 0, &pairs[3]);
   COMMIT(sub_group_commit_read, p, id);
}
