/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* usage: block-facts FILE source|nopack|unoptimised|spirv-O0|spirv-O2
 *
 * Builds a program with the driver, and checks what its binary says about its blocks. Each line
 * `//! FUNCTION TEXT` says that the description of the block in that function has the text:
 *
 *    commands 1+2 events 0+0+more 1D task
 *
 * A bound is written as per_item+per_row. The last two words may also be `any` and `kernel`.
 */

#include "test.h"
#undef ARRAY_SIZE

#include "util/ralloc.h"

#include "amd/devlib/abi/bucket.h"
#include "amd/devlib/abi/program.h"
#include "compiler/binary.h"

static const char *
describe_bound(void *mem_ctx, struct devenq_bound bound)
{
   return ralloc_asprintf(mem_ctx, "%u+%u%s", bound.per_item, bound.per_row,
                          bound.is_open ? "+more" : "");
}

static const char *
describe(struct devenq_program *program, const char *function)
{
   for (unsigned i = 1; i < program->num_blocks; i++) {
      const struct devenq_block *block = &program->blocks[i];

      if (!strcmp(block->function, function)) {
         return ralloc_asprintf(program, " commands %s events %s %s %s ",
                                describe_bound(program, block->commands),
                                describe_bound(program, block->events),
                                block->traits & DEVENQ_BLOCK_IS_1D ? "1D" : "any",
                                block->traits & DEVENQ_BLOCK_IS_TASK ? "task" : "kernel");
      }
   }
   test_fail("%s has no block", function);
}

static cl_program
build(struct test *t, const char *source, const char *variant)
{
   if (!strcmp(variant, "source") || !strcmp(variant, "nopack"))
      return test_build(t, source, "-cl-std=CL2.0");
   if (!strcmp(variant, "unoptimised"))
      return test_build(t, source, "-cl-std=CL2.0 -cl-opt-disable");

   cl_program program = test_spirv(
      t, source, !strcmp(variant, "spirv-O0") ? "-cl-std=CL2.0 -O0" : "-cl-std=CL2.0 -O2");
   CHECK_CL(clBuildProgram(program, 0, NULL, "", NULL, NULL));
   return program;
}

int
main(int argc, char **argv)
{
   CHECK_EQ(argc, 3);
   const bool has_no_tasks = !strcmp(argv[2], "nopack");
   if (has_no_tasks)
      setenv("DEVENQ_DEBUG", "nopack", true);

   struct test t = test_open();
   const char *source = test_read_file(argv[1]);

   /* The first reading gives the CRC, without which the program would be taken for a stale one. */
   struct devenq_bytes bytes;
   struct devenq_program_binary binary;
   bytes.data = test_binary(build(&t, source, argv[2]), &bytes.size_B);
   CHECK(devenq_binary_read(NULL, bytes, 0, &binary));
   CHECK(devenq_binary_read(NULL, bytes, binary.build_crc, &binary) && binary.program);

   unsigned num_checked = 0, num_wrong = 0;
   for (const char *line = source; (line = strstr(line + 1, "\n//! ")); num_checked++) {
      char function[64], text[64];
      CHECK_EQ(sscanf(line, " //! %63s %63[^\n]", function, text), 2);
      if (has_no_tasks && !strcmp(text, "task"))
         snprintf(text, sizeof(text), "kernel");

      const char *description = describe(binary.program, function);
      if (!strstr(description, ralloc_asprintf(binary.program, " %s ", text))) {
         printf("%s has%sin place of %s\n", function, description, text);
         num_wrong++;
      }
   }
   CHECK(num_checked && !num_wrong);
   return test_pass();
}
