/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* pipes.cl on AMD's library, whose bitcode the build links in. A pipe is a plain
 * buffer here. As AMD's compiler does, this calls the functions that are
 * specialised for packets of up to 128 bytes.
 */

#define WRITE_END(type) global type *
#define READ_END(type)  global type *
#define reserve_id_t    rocm_reserve_id

typedef global void *rocm_reserve_id;

#define TYPE(p) sizeof(*(p)), __alignof__(*(p))

#define DECLARE_SCOPE(scope, end)                                                                  \
   reserve_id_t scope##_reserve_##end(global void *, uint, uint,                                   \
                                      uint) __asm("__" #scope "_reserve_" #end "_pipe");

#define DECLARE_FORM(end, form, ...)                                                               \
   int end##_##form##_4(__VA_ARGS__) __asm("__" #end "_pipe_" #form "_4");                         \
   int end##_##form##_64(__VA_ARGS__) __asm("__" #end "_pipe_" #form "_64");                       \
   int end##_##form(__VA_ARGS__, uint, uint) __asm("__" #end "_pipe_" #form);

#define DECLARE_END(end)                                                                           \
   DECLARE_SCOPE(sub_group, end)                                                                   \
   DECLARE_SCOPE(work_group, end)                                                                  \
   DECLARE_FORM(end, 2, global void *, const void *)                                               \
   DECLARE_FORM(end, 4, global void *, reserve_id_t, uint, const void *)

DECLARE_END(read)
DECLARE_END(write)

#define BY_SIZE(name, p, ...)                                                                      \
   (sizeof(*(p)) == 4    ? name##_4(p, __VA_ARGS__)                                                \
    : sizeof(*(p)) == 64 ? name##_64(p, __VA_ARGS__)                                               \
                         : name(p, __VA_ARGS__, TYPE(p)))
#define BY_FORM(a, b, c, d, name, ...) name

/* Our compiler has macros of these names. */
#undef read_pipe
#undef write_pipe
#undef sub_group_reserve_read_pipe
#undef sub_group_reserve_write_pipe
#undef sub_group_commit_read_pipe
#undef sub_group_commit_write_pipe
#undef work_group_reserve_read_pipe
#undef work_group_reserve_write_pipe
#undef work_group_commit_read_pipe
#undef work_group_commit_write_pipe

#define read_pipe(...)  BY_SIZE_OF(BY_FORM(__VA_ARGS__, read_4, , read_2, ), __VA_ARGS__)
#define write_pipe(...) BY_SIZE_OF(BY_FORM(__VA_ARGS__, write_4, , write_2, ), __VA_ARGS__)
#define BY_SIZE_OF(...) BY_SIZE(__VA_ARGS__)

#define sub_group_reserve_read_pipe(p, n)   sub_group_reserve_read(p, n, TYPE(p))
#define sub_group_reserve_write_pipe(p, n)  sub_group_reserve_write(p, n, TYPE(p))
#define work_group_reserve_read_pipe(p, n)  work_group_reserve_read(p, n, TYPE(p))
#define work_group_reserve_write_pipe(p, n) work_group_reserve_write(p, n, TYPE(p))

/* AMD's commits are empty functions. */
#define sub_group_commit_read_pipe(p, id)
#define sub_group_commit_write_pipe(p, id)
#define work_group_commit_read_pipe(p, id)
#define work_group_commit_write_pipe(p, id)

#include "pipes.cl"
