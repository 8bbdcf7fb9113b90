/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Every kind of initialiser, read by a kernel that cannot know the values. */

//! also unoptimised binary linked
//! no-spirv O0 O2

//! launch read 1 1 1
//! expect 0 : -7 1 5 3 6 30 0 0
//! expect 8 : 20 30 -7 105 98 -7 2 1
//! expect 16 : 1 1 1 0 -7 43

struct __attribute__((packed)) odd {
   char tag;
   global int *pointer;
};

struct node {
   int value;
   global struct node *next;
};

global int number = -7;
bool truth = true;
double real = 2.5;
uchar3 vectors[2] = {(uchar3)(1, 2, 3), (uchar3)(4, 5, 6)};
union {
   uchar small;
   long large;
} either = {.small = 3};
int mostly_zero[1000] = {10, 20, 30};
int zeroed[1 << 18];

constant int table[] = {10, 20, 30};
global int *inside = &mostly_zero[1];
constant int *global to_constant = table + 2;
int *generic_pointer = &number;
constant char *global text = "hi";
constant char *constant names[] = {"a", "b"};
struct odd unaligned = {1, &number};
extern struct node ring[2];
struct node ring[2] = {{1, &ring[1]}, {2, &ring[0]}};

local int *global no_local = NULL;
int *no_generic = NULL;
ulong as_integer = (ulong)&number + 4;
__attribute__((aligned(1024), used)) char aligned;
global int *constant fixed = &number;
int (^const block)(int) = ^(int x) { return x + number; };

kernel void
read(global int *out, int one)
{
   *out++ = number;
   *out++ = truth;
   *out++ = 2 * real;
   *out++ = either.small;
   *out++ = vectors[one].z;
   *out++ = mostly_zero[one + 1];
   *out++ = mostly_zero[999];
   *out++ = zeroed[(one << 18) - 1];

   *out++ = *inside;
   *out++ = *to_constant;
   *out++ = *generic_pointer;
   *out++ = (uchar)text[one];
   *out++ = (uchar)names[one][0];
   *out++ = *unaligned.pointer;
   *out++ = ring[0].next->value;
   *out++ = ring[0].next->next->value;

   *out++ = no_local == NULL && no_generic == NULL;
   *out++ = as_integer == (ulong)(&number + 1);
   *out++ = to_constant == &table[2];
   *out++ = (volatile ulong){(ulong)&aligned} % 1024;
   *out++ = *fixed;
   *out++ = block(50);
}
