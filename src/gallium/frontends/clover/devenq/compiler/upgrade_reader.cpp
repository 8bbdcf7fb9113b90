/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The part of the upgrade that happens while bitcode is read, which LLVM's C API cannot do. */

#include "upgrade.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Module.h>
#include <llvm/Support/MemoryBuffer.h>

using namespace llvm;

namespace {

/* The linker refuses units that differ in this flag. It only describes AMD's runtime to the back
 * end, which has a default for it.
 */
void
drop_code_object_version(Module &module)
{
   SmallVector<Module::ModuleFlagEntry> flags;

   module.getModuleFlagsMetadata(flags);
   module.getOrInsertModuleFlagsMetadata()->clearOperands();
   for (const Module::ModuleFlagEntry &flag : flags) {
      if (!flag.Key->getString().ends_with("_code_object_version"))
         module.addModuleFlag(flag.Behavior, flag.Key->getString(), flag.Val);
   }
}

/* LLVM no longer allows a call with a kernel's convention, and ends the process if it finds one
 * when it has read a whole module. So the functions are read and mended one by one.
 */
Error
read_functions(Module &module)
{
   for (Function &function : module) {
      if (Error error = function.materialize())
         return error;

      for (Instruction &instr : instructions(function)) {
         auto *call = dyn_cast<CallInst>(&instr);
         if (call && !isCallableCC(call->getCallingConv()))
            call->setCallingConv(CallingConv::C);
      }
   }
   return module.materializeAll();
}

} // namespace

LLVMModuleRef
devenq_read_unit(LLVMContextRef context, devenq_bytes bitcode)
{
   const StringRef bytes(static_cast<const char *>(bitcode.data), bitcode.size_B);
   auto module =
      getOwningLazyBitcodeModule(MemoryBuffer::getMemBufferCopy(bytes), *unwrap(context));

   if (Error error = module ? read_functions(**module) : module.takeError()) {
      logAllUnhandledErrors(std::move(error), errs(), "error: ");
      return nullptr;
   }

   drop_code_object_version(**module);
   devenq_upgrade_names(wrap(module->get()));
   return wrap(module->release());
}
