/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* An OpName means nothing, but the translator takes it for the name of the function or variable. It
 * would rename a kernel, or make two functions into one. This gives each a name of its own, which
 * the lowering needs too.
 */

#include "util/hash_table.h"
#include "util/ralloc.h"
#include "util/set.h"

#include "passes.h"

static void
name_all(struct spirv_module *module)
{
   struct set *taken = _mesa_set_create(module, _mesa_hash_string, _mesa_key_string_equal);
   const char **fixed = rzalloc_array(module, const char *,
                                      util_dynarray_num_elements(&module->ids, struct spirv_id));

   /* The translator calls this one by its plain name. */
   _mesa_set_add(taken, "printf");

   spirv_foreach_instr (instr, module) {
      const bool is_entry = instr->opcode == SpvOpEntryPoint;
      const char *name = is_entry ? spirv_string(instr, 2) : spirv_linkage_name(module, instr->id);

      if (name) {
         fixed[is_entry ? instr->args[1] : instr->id] = name;
         _mesa_set_add(taken, name);
      }
   }

   spirv_foreach_instr (instr, module) {
      const char **name = &spirv_id(module, instr->id)->name;

      if (fixed[instr->id]) {
         *name = fixed[instr->id];
      } else if (instr->opcode == SpvOpFunction ||
                 (instr->opcode == SpvOpVariable && instr->args[0] != SpvStorageClassFunction)) {
         if (!*name || !**name || !strncmp(*name, "llvm.", strlen("llvm.")))
            *name = "unnamed";
         while (_mesa_set_search(taken, *name))
            *name = ralloc_asprintf(module, "%.1000s.%u", *name, instr->id);
         _mesa_set_add(taken, *name);
      }
   }
}

bool
spirv_name_globals(struct spirv_builder *b, const struct spirv_instr *instr)
{
   if (instr->opcode == SpvOpMemoryModel)
      name_all(b->module);
   return false;
}
