/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Most OpenCL C 1.x programs can go to the back end as they are, once libclc is
 * linked in. This finds those that would then fail to load, or run wrongly.
 */

#include "lowering.h"

/* That is printf, a built-in that libclc lacks, or a mistake for the build log. */
static bool
uses_undefined(struct devenq_lowering *l)
{
   devenq_foreach_function (function, l->module) {
      if (devenq_is_undefined(function))
         return true;
   }
   devenq_foreach_global (variable, l->module) {
      if (devenq_is_undefined(variable))
         return true;
   }
   return false;
}

/* Such data needs relocating, so it goes in a writable section, which the driver refuses. */
static bool
has_addresses_in_data(struct devenq_lowering *l)
{
   devenq_foreach_global (variable, l->module) {
      if (!LLVMIsDeclaration(variable) && LLVMGetFirstUse(variable) &&
          devenq_holds_address(LLVMGetInitializer(variable)))
         return true;
   }
   return false;
}

bool
devenq_needs_lowering(LLVMModuleRef module, const struct devenq_lower_options *options)
{
   struct devenq_lowering l = devenq_begin_lowering(module, options);

   const bool needs = uses_undefined(&l) || has_addresses_in_data(&l) || devenq_has_recursion(&l) ||
                      devenq_lower_allocas(&l) ||
                      (l.target->miscompiles && l.target->miscompiles(&l));

   devenq_end_lowering(&l);
   return needs;
}
