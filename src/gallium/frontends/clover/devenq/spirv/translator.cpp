/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "translator.h"

#include <sstream>

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Instructions.h>
#include <llvm/IR/Verifier.h>

namespace {

/* Only valid IR is sure to come back from bitcode as it was. A call with a kernel's convention is
 * not valid since LLVM 21, and the lowering gives every call another anyway.
 */
bool
make_valid(llvm::Module &module, llvm::raw_ostream &errors)
{
   for (llvm::Function &function : module) {
      for (llvm::User *user : function.users()) {
         auto *call = llvm::dyn_cast<llvm::CallInst>(user);

         if (call && call->getCallingConv() == llvm::CallingConv::SPIR_KERNEL)
            call->setCallingConv(llvm::CallingConv::SPIR_FUNC);
      }
   }
   return !llvm::verifyModule(module, &errors);
}

} // namespace

bool
spirv_to_bitcode(devenq_bytes spirv, util_dynarray *bitcode)
{
   SPIRV::TranslatorOpts options;

   options.enableGenArgNameMD();
   options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
   options.enableAllExtensions(); /* support.c has refused those that the device lacks. */

   std::istringstream stream(std::string(static_cast<const char *>(spirv.data), spirv.size_B));
   llvm::LLVMContext context;
   llvm::Module *module = nullptr;
   std::string text;
   llvm::raw_string_ostream out(text);

   if (!llvm::readSpirv(context, options, stream, module, text) || !make_valid(*module, out)) {
      fprintf(stderr, "error: the SPIR-V module cannot be translated: %s\n", text.c_str());
      return false;
   }

   llvm::WriteBitcodeToFile(*module, out);
   memcpy(util_dynarray_grow_bytes(bitcode, text.size(), 1), text.data(), text.size());
   return true;
}
