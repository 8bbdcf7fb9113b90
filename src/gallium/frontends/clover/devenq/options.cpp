/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

#include "options.hpp"

#include <map>

#include <llvm/ADT/SmallVector.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/StringSaver.h>

#include "core/error.hpp"

namespace clover::devenq {

namespace {

const std::map<std::string, cl_version> languages = {
   {"CL1.0", CL_MAKE_VERSION(1, 0, 0)}, {"CL1.1", CL_MAKE_VERSION(1, 1, 0)},
   {"CL1.2", CL_MAKE_VERSION(1, 2, 0)}, {"CL2.0", CL_MAKE_VERSION(2, 0, 0)},
   {"CL3.0", CL_MAKE_VERSION(3, 0, 0)},
};

bool
takes_next_word(::llvm::StringRef option)
{
   return option == "-D" || option == "-U" || option == "-I";
}

} // namespace

build_options::build_options(const std::string &text, std::string &log)
{
   ::llvm::BumpPtrAllocator allocator;
   ::llvm::StringSaver saver(allocator);
   ::llvm::SmallVector<const char *> words;
   ::llvm::cl::TokenizeGNUCommandLine(text, saver, words);

   std::string name = "CL1.2";
   for (size_t i = 0; i < words.size(); i++) {
      ::llvm::StringRef word = words[i];

      if (takes_next_word(word) && i + 1 < words.size()) {
         clang_args.push_back(word.str() + words[++i]);
      } else if (takes_next_word(word) || !word.starts_with("-")) {
         log += "error: '" + word.str() + "' is not a complete build option\n";
         throw invalid_build_options_error();
      } else if (word.consume_front("-cl-std=")) {
         name = word.upper();
      } else if (word == "-g") {
         debug = true;
      } else if (word == "-create-library") {
         create_library = true;
      } else if (word == "-cl-no-signed-zeroes") { /* as OpenCL 1.2 spells it for the linker */
         clang_args.emplace_back("-cl-no-signed-zeros");
      } else if (word != "-enable-link-options" && word != "-cl-no-subgroup-ifp") {
         optimize &= word != "-cl-opt-disable" && word != "-O0";
         uniform |= word == "-cl-uniform-work-group-size";
         clang_args.push_back(word.str());
      }
   }

   if (!languages.count(name)) {
      log += "error: -cl-std=" + name + " is not supported; use CL1.1, CL1.2, CL2.0 or CL3.0\n";
      throw build_error();
   }
   language = languages.at(name);
   clang_args.push_back("-cl-std=" + name);
}

std::string
build_options::for_clover() const
{
   std::string text = create_library ? "-create-library" : "";

   for (const std::string &arg : clang_args) {
      /* Clover's table of versions starts at 1.1, which only adds to 1.0. */
      text += ' ';
      for (char c : arg == "-cl-std=CL1.0" ? "-cl-std=CL1.1" : arg)
         text += {'\\', c};
   }
   return text;
}

} // namespace clover::devenq
