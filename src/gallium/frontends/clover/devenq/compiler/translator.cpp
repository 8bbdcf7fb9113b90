/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "translator.h"

#include <sstream>

#include <LLVMSPIRVLib/LLVMSPIRVLib.h>

namespace {

std::istringstream
stream_of(devenq_bytes bytes)
{
   return std::istringstream(std::string(static_cast<const char *>(bytes.data), bytes.size_B));
}

} // namespace

void
devenq_list_constants(devenq_bytes spirv, util_dynarray *constants)
{
   std::vector<llvm::SpecConstInfoTy> found;
   auto stream = stream_of(spirv);

   llvm::getSpecConstInfo(stream, found);
   for (const auto &each : found) {
      const devenq_constant constant = {each.ID, uint16_t(each.Size), false, 0};
      util_dynarray_append(constants, devenq_constant, constant);
   }
}

LLVMModuleRef
devenq_run_translator(LLVMContextRef context, const devenq_request *request)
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
   llvm::Module *module = nullptr;
   std::string error;
   if (llvm::readSpirv(*llvm::unwrap(context), options, stream, module, error))
      return llvm::wrap(module);

   fprintf(stderr, "error: %s\n", error.c_str());
   return nullptr;
}
