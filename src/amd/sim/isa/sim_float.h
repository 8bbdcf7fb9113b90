/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The floating-point instructions that are more than an expression. Each is written for doubles,
 * and serves the narrower formats through a description of them.
 */

#ifndef SIM_FLOAT_H
#define SIM_FLOAT_H

#include <stdbool.h>
#include <stdint.h>

struct sim_float_format {
   double smallest_normal;
   int bias;
   int mantissa_bits;
   /* For division: the power of two by which operands are scaled, and the difference of their
    * exponents from which a quotient counts as near overflow.
    */
   int scale;
   int near_overflow;
};

extern const struct sim_float_format sim_single, sim_double;

double sim_div_scale(const struct sim_float_format *format, double value, double denominator,
                     double numerator, uint32_t *rescale);
double sim_div_fmas(const struct sim_float_format *format, double a, double b, double c,
                    bool rescale);
double sim_div_fixup(double quotient, double denominator, double numerator, int least_exponent);
double sim_trig_preop(double value, unsigned segment);
double sim_sin_of_turns(double turns);
double sim_cos_of_turns(double turns);
float sim_round_to_odd(double value);

#endif
