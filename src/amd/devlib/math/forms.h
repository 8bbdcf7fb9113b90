/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The math part of the library has only scalar functions, under plain names. The lowering takes
 * vectors apart, and chooses the form of a function that suits each call (see lower_math.c).
 */

#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable

/* The types, by the suffixes that their functions have here and in ocml. */
typedef half f16;
typedef float f32;
typedef double f64;

#define EACH_TYPE(X, name) X(f16, name) X(f32, name) X(f64, name)

/* The form that has the accuracy which the specification asks for by default. */
#define USUAL(T, name) __devenq_usual_##name##_##T

/* The form for -cl-unsafe-math-optimizations, which -cl-fast-relaxed-math includes. */
#define RELAXED(T, name) __devenq_relaxed_##name##_##T

/* The form for -cl-fp32-correctly-rounded-divide-sqrt. */
#define EXACT(T, name) __devenq_exact_##name##_##T

/* The form of pow for an exponent that is the constant 2. */
#define SQUARE(T, name) __devenq_square_##name##_##T
