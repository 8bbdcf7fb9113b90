/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* devenq-translator, which inspects one SPIR-V module or turns it into bitcode, and ends.
 *
 * It is apart from devenq-compiler because a distribution has Khronos's translator only for its
 * default LLVM. That may be older than the compiler's, and one process cannot hold both.
 */

#include <stdio.h>

#include "util/ralloc.h"

#include "compiler/serve.h"
#include "passes.h"
#include "translator.h"

static spirv_pass *const passes[] = {
   /* After these three, a pass can tell what a value is from its definition. */
   spirv_specialise,       spirv_fold_constants,       spirv_remove_copies,

   spirv_drop_hints,       spirv_sink_constants,       spirv_separate_kernels,
   spirv_copy_inputs,      spirv_fix_scopes,           spirv_rewrite_enqueues,
   spirv_rewrite_images,   spirv_rewrite_composites,   spirv_rewrite_arithmetic,
   spirv_convert_operands, spirv_initialise_variables, spirv_name_globals,
   spirv_remove_copies,
};

static bool
translate(void *mem_ctx, struct spirv_module *module, const struct devenq_request *request,
          struct util_dynarray *bitcode)
{
   const char *obstacle = spirv_find_obstacle(module, request->target.wave_size);
   if (obstacle) {
      fprintf(stderr, "error: the SPIR-V module %s\n", obstacle);
      return false;
   }

   for (unsigned i = 0; module; i++) {
      const struct util_dynarray *words = spirv_run_pass(mem_ctx, module, request, passes[i]);
      if (!words)
         break;

      const struct devenq_bytes bytes = {words->data, words->size};
      ralloc_free(module);
      if (i == ARRAY_SIZE(passes) - 1)
         return spirv_to_bitcode(bytes, bitcode);
      module = spirv_parse(mem_ctx, bytes);
   }
   return false;
}

static bool
serve(void *mem_ctx, const struct devenq_request *request, struct util_dynarray *answer)
{
   struct spirv_module *module =
      spirv_validate(request->source) ? spirv_parse(mem_ctx, request->source) : NULL;

   if (!module)
      return false;
   if (!(request->steps & DEVENQ_INSPECT))
      return translate(mem_ctx, module, request, answer);

   /* A module that the device cannot take passes here, so that its build can fail with a log. */
   spirv_list_constants(module, answer);
   return true;
}

int
main(void)
{
   void *mem_ctx = ralloc_context(NULL);
   struct devenq_request request = {0};
   struct devenq_reply reply;
   struct util_dynarray answer;

   devenq_begin_serving(mem_ctx, &request, &reply);
   util_dynarray_init(&answer, mem_ctx);
   reply.result.status = serve(mem_ctx, &request, &answer) ? DEVENQ_BUILT : DEVENQ_BUILD_FAILED;
   reply.result.binary = (struct devenq_bytes){answer.data, answer.size};
   devenq_end_serving(&reply);
}
