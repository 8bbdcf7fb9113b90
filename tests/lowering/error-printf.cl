/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

// PASS: finish

kernel void
print(constant char *text, global char *buffer, int4 vector)
{
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's format must be known when the program is
   printf(text);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%5d' has no argument
   printf("%d %5d", 1);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%s' needs a string literal
   printf("%s", buffer);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%s' needs a string literal
   printf("%s", text);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%v2hld' does not match its argument
   printf("%v2hld", vector);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%d' does not match its argument
   printf("%d", vector);
   // CHECK-DAG: printf.cl:[[@LINE+1]]: error: printf's '%*' takes a width or precision from an
   printf("%*d", 4, 1);
}
