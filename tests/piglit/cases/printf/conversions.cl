/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

//! also unoptimised binary
//! no-spirv O0 O2

//! launch print 1 1 1
//! stdout [   -1] [1    ] [+0001] [0x1f] [017] [4294967295] [A]
//! stdout -128 255 -1 -5000000000 18446744073709551615 7 -7
//! stdout 1.500000 1.50e+00 0.1 0x1.8p+0 -INF
//! stdout -1,2 ff,02 -1,2,-3 1.0,2.5,3.0,4.0 -5000000000,6 0.25,0.5 1.0,2.0,3.0|9
//! stdout 100% %d [  ab] [a] yes two ond
//! stdout first
//! stdout odd 1 green
//! stdout 0 1 1.0 50%! %q
//! expect 0 : 0 0
//! options -cl-std=CL1.2
//! launch hello 1 1
//! stdout hello 0

kernel void
hello(global int *out)
{
   printf("hello %d\n", out[get_global_id(0)]);
}

#if __OPENCL_C_VERSION__ >= 200
constant char *constant names[] = {"one", "two"};
constant char rows[][32] = {"first", "second"};

constant struct {
   int id;
   char name[6];
} colours[] = {{1, "red"}, {2, "green"}};

static int
say(constant char *format, constant char *text)
{
   return printf(format, text, "unused");
}

kernel void
print(global int *out, int one)
{
   out[0] = printf("[%5d] [%-5i] [%+05d] [%#x] [%#o] [%u] [%c]\n", -one, one, one, 31, 15, -one,
                   64 + one);
   printf("%hhd %hhu %hd %ld %lu %zu %td\n", 128 * one, -one, 65535, -5000000000 * one, -1ul,
          (size_t)7, (ptrdiff_t)-7);
   printf("%f %.2e %g %a %F\n", 1.5f * one, 1.5, 0.1, 1.5f, -INFINITY);
   printf("%v2hhd %02v2hhx %v3hd %.1v4hlf %v2ld %v2lg %.1v3hlf|%d\n", (char2)(-one, 2),
          (char2)(-1, 2), (short3)(-1, 2, -3), (float4)(one, 2.5f, 3, 4), (long2)(-5000000000, 6),
          (double2)(0.25, 0.5), (float3)(1, 2, 3), 9);

   say("100%% %%d [%4s] ", "ab");
   printf("[%.1s] %s %s %s\n", "ab", one ? "yes" : "no", names[one], &rows[one][3]);
   out[1] = printf(one ? "first\n" : "second\n");

   constant char *format = "even %d %s\n";
   if (one) {
      format = "odd %d %s\n";
      atomic_inc(&out[2]);
   }
   printf(format, one, colours[one].name);

   /* The specification leaves these undefined, but programs have them. */
   printf("%d %ld %.1f 50%! %q\n", get_global_id(0), one, one);
}
#endif
