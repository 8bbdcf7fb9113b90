/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "translator.h"

#include <sstream>

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/Verifier.h>

namespace {

std::istringstream
stream_of(devenq_bytes bytes)
{
   return std::istringstream(std::string(static_cast<const char *>(bytes.data), bytes.size_B));
}

} // namespace

void
spirv_list_constants(devenq_bytes spirv, util_dynarray *constants)
{
   std::vector<llvm::SpecConstInfoTy> found;
   auto stream = stream_of(spirv);

   llvm::getSpecConstInfo(stream, found);
   for (const auto &each : found) {
      const devenq_constant constant = {each.ID, uint16_t(each.Size), false, 0};
      util_dynarray_append(constants, devenq_constant, constant);
   }
}

bool
spirv_to_bitcode(const devenq_request *request, util_dynarray *bitcode)
{
   SPIRV::TranslatorOpts options;

   options.enableGenArgNameMD();
   options.setDesiredBIsRepresentation(SPIRV::BIsRepresentation::OpenCL20);
   for (const auto extension :
        {SPIRV::ExtensionID::SPV_EXT_shader_atomic_float_add,
         SPIRV::ExtensionID::SPV_EXT_shader_atomic_float_min_max,
         SPIRV::ExtensionID::SPV_KHR_expect_assume, SPIRV::ExtensionID::SPV_KHR_linkonce_odr,
         SPIRV::ExtensionID::SPV_KHR_no_integer_wrap_decoration,
         SPIRV::ExtensionID::SPV_KHR_non_semantic_info})
      options.setAllowedToUseExtension(extension);

   for (const devenq_constant &constant :
        llvm::ArrayRef(request->constants, request->num_constants)) {
      if (constant.is_set)
         options.setSpecConst(constant.id, constant.value);
   }

   auto stream = stream_of(request->source);
   llvm::LLVMContext context;
   llvm::Module *module = nullptr;
   std::string text;
   llvm::raw_string_ostream out(text);

   /* Only valid IR is sure to come back from bitcode as it was. */
   if (!llvm::readSpirv(context, options, stream, module, text) ||
       llvm::verifyModule(*module, &out)) {
      fprintf(stderr, "error: the SPIR-V module cannot be translated: %s\n", text.c_str());
      return false;
   }

   llvm::WriteBitcodeToFile(*module, out);
   memcpy(util_dynarray_grow_bytes(bitcode, text.size(), 1), text.data(), text.size());
   return true;
}
