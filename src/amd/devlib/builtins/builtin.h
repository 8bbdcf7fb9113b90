/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* For defining the overloads of a built-in. Declaring a name hides all of
 * clang's own overloads of it.
 */

#pragma once

#define OVERLOAD __attribute__((overloadable))

/* Each of these expands X with its own arguments first. */
#define EACH_VECTOR_WIDTH(X, ...)                                                                  \
   X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define EACH_WIDTH(X, ...) X(, __VA_ARGS__) EACH_VECTOR_WIDTH(X, __VA_ARGS__)

#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_FLOAT(X)   X(float) X(double)
#define EACH_SCALAR(X)  EACH_INTEGER(X) EACH_FLOAT(X)
