/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A saved binary runs as it is under the compiler that made it, and is compiled again under any
 * other build. The test works on a copy of the driver, whose compiler it replaces.
 */

#include <fcntl.h>
#include <libgen.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "test.h"

#define DRIVER "libMesaOpenCL.so.1"
#define SAVED  "saved.bin"

static const char *const parts[] = {DRIVER, "devenq-compiler", "devenq-libclc.bc"};

static void
copy_part(int folder, const char *name)
{
   const int from = openat(folder, name, O_RDONLY), to = creat(name, 0700);
   struct stat info;

   CHECK(from >= 0 && to >= 0 && !fstat(from, &info));
   CHECK_EQ(sendfile(to, from, NULL, info.st_size), info.st_size);
   CHECK(!close(from) && !close(to));
}

static void
save(cl_program program)
{
   size_t size_B;
   unsigned char *binary = test_binary(program, &size_B);
   FILE *file = fopen(SAVED, "wb");

   CHECK(file && fwrite(binary, size_B, 1, file) == 1 && !fclose(file));
   free(binary);
}

static cl_program
load(struct test *t)
{
   static unsigned char binary[1 << 16];
   FILE *file = fopen(SAVED, "rb");
   CHECK(file);

   const size_t size_B = fread(binary, 1, sizeof(binary), file);
   cl_program program = clCreateProgramWithBinary(t->context, 1, &t->device, &size_B,
                                                  (const unsigned char *[]){binary}, NULL, NULL);

   CHECK_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
   CHECK(!fclose(file));
   return program;
}

/* Runs the saved program, or one from source if there is none, and saves it. */
static void
use_program(bool is_to_compile)
{
   struct test t = test_open();
   const long before = test_children_faults();
   cl_program program = access(SAVED, F_OK)
                           ? test_build(&t, "kernel void k(global int *out) { *out = 7; }", "")
                           : load(&t);
   CHECK_EQ(test_children_faults() != before, is_to_compile);

   cl_mem out = test_buffer(&t, sizeof(cl_int));
   cl_kernel kernel = TEST_KERNEL(program, "k", out);
   test_run(&t, kernel, 1, 1);
   CHECK_EQ(test_read_int(&t, out, 0), 7);
   save(program);

   CHECK_CL(clReleaseKernel(kernel));
   CHECK_CL(clReleaseMemObject(out));
   CHECK_CL(clReleaseProgram(program));
   test_close(&t);
}

static void
in_new_process(bool is_to_compile)
{
   const pid_t pid = fork();
   int status;

   if (!pid) {
      use_program(is_to_compile);
      exit(EXIT_SUCCESS);
   }
   CHECK(waitpid(pid, &status, 0) == pid && !status);
}

int
main(void)
{
   char copy[] = "/tmp/devenq-driver-XXXXXX";
   char *driver = getenv("OCL_ICD_VENDORS");
   CHECK(driver);

   const int original = open(dirname(driver), O_DIRECTORY);
   CHECK(original >= 0 && mkdtemp(copy) && !chdir(copy));
   for (unsigned i = 0; i < ARRAY_SIZE(parts); i++)
      copy_part(original, parts[i]);
   setenv("OCL_ICD_VENDORS", "./" DRIVER, true);
   setenv("MESA_SHADER_CACHE_DISABLE", "true", true);

   in_new_process(true);
   in_new_process(false);

   for (unsigned i = 1; i < ARRAY_SIZE(parts); i++) {
      copy_part(original, parts[i]);
      in_new_process(true);
      in_new_process(false);
   }

   for (unsigned i = 0; i < ARRAY_SIZE(parts); i++)
      CHECK(!unlink(parts[i]));
   CHECK(!unlink(SAVED) && !rmdir(copy));
   return test_pass();
}
