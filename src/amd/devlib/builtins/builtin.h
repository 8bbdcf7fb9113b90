/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* For defining the overloads of a built-in. Declaring a name hides all of
 * clang's own overloads of it.
 */

#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

#define OVERLOAD __attribute__((overloadable))

/* Each of these expands X with its own arguments first. */
#define EACH_VECTOR_WIDTH(X, ...)                                                                  \
   X(2, __VA_ARGS__) X(3, __VA_ARGS__) X(4, __VA_ARGS__) X(8, __VA_ARGS__) X(16, __VA_ARGS__)
#define EACH_WIDTH(X, ...) X(, __VA_ARGS__) EACH_VECTOR_WIDTH(X, __VA_ARGS__)

#define EACH_INTEGER(X) X(char) X(uchar) X(short) X(ushort) X(int) X(uint) X(long) X(ulong)
#define EACH_FLOAT(X)   X(float) X(double)
#define EACH_SCALAR(X)  EACH_INTEGER(X) EACH_FLOAT(X)

/* The parentheses round a list let it pass through a macro as one argument. */
#define UNPACK(...) __VA_ARGS__

/* Defines a function of vectors by an expression for element `i` of its result. */
#define BY_ELEMENT_OF(N, Result, name, params, element)                                            \
   Result##N OVERLOAD name params                                                                  \
   {                                                                                               \
      Result##N result;                                                                            \
      _Pragma("unroll") for (uint i = 0; i < N; i++)                                               \
      {                                                                                            \
         result[i] = element;                                                                      \
      }                                                                                            \
      return result;                                                                               \
   }

/* The same by its scalar overload. `args` takes element `i` of each. */
#define BY_ELEMENT(N, Result, name, params, args) BY_ELEMENT_OF(N, Result, name, params, name args)
