/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* devenq-compiler, which carries out one request and ends. process.c says how it is
 * called. It frees nothing, as the end of the process does that faster.
 */

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <llvm-c/BitWriter.h>
#include <llvm-c/Target.h>

#include "util/os_misc.h"
#include "util/ralloc.h"
#include "util/u_debug.h"

#include "steps.h"

#define DEFAULT_SECONDS 600
#define DEFAULT_MIB     8192

/* Clang recurses for each term of a sum, and generated programs have long ones. */
#define STACK_B (64 << 20)

/* An allocation that fails ends in an abort or a null pointer, and leaves errno as evidence. */
static void
report_limit(int number)
{
   const int error = errno; /* NOLINT(bugprone-signal-handler): POSIX allows this */
   const char *message =
      number == SIGXCPU ? "error: the build needs more CPU time than DEVENQ_BUILD_SECONDS allows\n"
      : error == ENOMEM ? "error: the build needs more memory than DEVENQ_BUILD_MIB allows\n"
                        : NULL;

   if (message && write(STDERR_FILENO, message, strlen(message)) > 0)
      _exit(EXIT_FAILURE);
   signal(number, SIG_DFL);
   raise(number);
}

static void
set_limit(int resource, rlim_t value, bool may_raise)
{
   struct rlimit limit;

   if (!getrlimit(resource, &limit)) {
      limit.rlim_cur = MIN2(value, may_raise ? limit.rlim_max : limit.rlim_cur);
      setrlimit(resource, &limit);
   }
}

static void
set_limits(void)
{
   /* Leave the system enough that it does not end the application for want of memory. */
   uint64_t physical_B = UINT64_MAX;
   os_get_total_physical_memory(&physical_B);

   const int64_t seconds = debug_get_num_option("DEVENQ_BUILD_SECONDS", DEFAULT_SECONDS);
   const int64_t mib =
      debug_get_num_option("DEVENQ_BUILD_MIB", MIN2(DEFAULT_MIB, physical_B / 2 >> 20));

   signal(SIGXCPU, report_limit);
   signal(SIGABRT, report_limit);
   signal(SIGSEGV, report_limit);
   if (seconds > 0)
      set_limit(RLIMIT_CPU, seconds, false);
   if (mib > 0) {
      set_limit(RLIMIT_DATA, MIN2(mib, INT32_MAX) << 20, false);
      set_limit(RLIMIT_FSIZE, MIN2(mib, INT32_MAX) << 20, false); /* the log is in memory too */
   }
   set_limit(RLIMIT_STACK, STACK_B, true);
   set_limit(RLIMIT_CORE, 0, false);
   prctl(PR_SET_PDEATHSIG, SIGKILL);
}

static enum devenq_status
build(struct devenq_job *job)
{
   const struct devenq_request *request = &job->request;
   if (request->steps & DEVENQ_INSPECT)
      return devenq_inspect_spirv(job) ? DEVENQ_BUILT : DEVENQ_BUILD_FAILED;

   const enum devenq_status status = devenq_parse_options(job->mem_ctx, request, &job->options);
   if (status != DEVENQ_BUILT)
      return status;

   LLVMInitializeAMDGPUTargetInfo();
   LLVMInitializeAMDGPUTarget();
   LLVMInitializeAMDGPUTargetMC();
   LLVMInitializeAMDGPUAsmParser();
   LLVMInitializeAMDGPUAsmPrinter();
   job->context = LLVMContextCreate();
   devenq_catch_llvm_errors(job);

   LLVMModuleRef module =
      request->steps & DEVENQ_COMPILE ? devenq_compile(job) : devenq_link_units(job);
   if (!module || job->llvm_failed)
      return DEVENQ_BUILD_FAILED;

   struct devenq_program_binary binary = {
      .type = !(request->steps & DEVENQ_LINK) ? DEVENQ_BINARY_UNIT
              : job->options.create_library   ? DEVENQ_BINARY_LIBRARY
                                              : DEVENQ_BINARY_EXECUTABLE,
      .ir_target = request->target.ir_target,
      .library_crc = request->target.library_crc,
      .ir = devenq_bytes_of(LLVMWriteBitcodeToMemoryBuffer(module)),
   };
   if (binary.type == DEVENQ_BINARY_EXECUTABLE && !devenq_generate_code(job, module, &binary))
      return DEVENQ_BUILD_FAILED;

   struct blob blob;
   blob_init(&blob);
   devenq_binary_write(&blob, &binary);
   if (blob.out_of_memory || blob.size > UINT32_MAX) {
      fputs("error: the program's binary is too large\n", stderr);
      return DEVENQ_BUILD_FAILED;
   }

   job->reply.result.binary = (struct devenq_bytes){blob.data, blob.size};
   return DEVENQ_BUILT;
}

int
main(void)
{
   struct devenq_job job = {
      .mem_ctx = ralloc_context(NULL),
      .reply.result = {.log = "", .ir = "", .assembly = ""},
   };

   set_limits();
   if (!devenq_request_read(job.mem_ctx, devenq_read_fd(job.mem_ctx, STDIN_FILENO, SIZE_MAX),
                            &job.request)) {
      fputs("error: devenq-compiler takes requests only from the OpenCL driver that it was "
            "built with\n",
            stderr);
      _exit(EXIT_FAILURE);
   }

   util_dynarray_init(&job.reply.dependencies, job.mem_ctx);
   job.reply.result.status = build(&job);

   struct blob reply;
   blob_init(&reply);
   devenq_reply_write(&reply, &job.reply);
   _exit(devenq_write_fd(STDIN_FILENO, &reply) ? EXIT_SUCCESS : EXIT_FAILURE);
}
