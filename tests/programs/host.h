/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Makes a generated program valid C, with GCC's vectors. device.h has the same macros. */

#include <stdbool.h>

#define DEFINE_TYPES(T)                                                                            \
   typedef unsigned T u##T;                                                                        \
   typedef T T##2 __attribute__((vector_size(2 * sizeof(T))));                                     \
   typedef T T##4 __attribute__((vector_size(4 * sizeof(T))));                                     \
   typedef u##T u##T##2 __attribute__((vector_size(2 * sizeof(T))));                               \
   typedef u##T u##T##4 __attribute__((vector_size(4 * sizeof(T))));

DEFINE_TYPES(char)
DEFINE_TYPES(short)
DEFINE_TYPES(int)
DEFINE_TYPES(long)

#define CONSTANT              static const
#define AS(T, ...)            ((T)(__VA_ARGS__))
#define CONVERT(T, ...)       __builtin_convertvector(__VA_ARGS__, T)
#define BUILTIN(T, name, ...) (T) host_##name((struct type){8 * sizeof(T), (T)~0 < 0}, __VA_ARGS__)
#define ATOMIC_ADD(p, value)  (*(p) += (value))
#define ATOMIC_XOR(p, value)  (*(p) ^= (value))
#define BARRIER()             host_barrier(__LINE__)

/* This holds the values of every integer type. */
typedef __int128 wide;

struct type {
   int bits;
   bool is_signed;
};

wide host_clz(struct type type, wide a);
wide host_popcount(struct type type, wide a);
wide host_min(struct type type, wide a, wide b);
wide host_max(struct type type, wide a, wide b);
wide host_rotate(struct type type, wide a, wide b);
wide host_mul_hi(struct type type, wide a, wide b);
wide host_hadd(struct type type, wide a, wide b);
wide host_add_sat(struct type type, wide a, wide b);
wide host_sub_sat(struct type type, wide a, wide b);
void host_barrier(int line);

/* The generated file lists its programs here, and ends the list with NULL. */
typedef uint host_program(uint id, uint group, uint lane, uint size, void *globals, void *locals);
extern host_program *const host_programs[];
