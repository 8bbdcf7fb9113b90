/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What LLVM knows about a function's loops, which its C API does not tell. */

#pragma once

#include <stdbool.h>
#include <stdint.h>

#include <llvm-c/Core.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A lap is a pass through a loop that ends by going back to its header. */
struct devenq_loop {
   const struct devenq_loop *outer; /* or NULL */

   /* The numbers of its header and of its last block. Blocks that are not its own may lie between.
    */
   unsigned header, last;

   bool is_finite;    /* LLVM can tell that a counter ends it, if nothing else does */
   uint64_t max_laps; /* each time that it is entered; UINT64_MAX unless it is finite */
};

struct devenq_node {
   LLVMBasicBlockRef block;
   const struct devenq_loop *loop; /* the innermost that it is in, or NULL */
};

LLVMValueRef devenq_clone_function(LLVMValueRef function);

/* Whether each cycle has just one way in. LLVM sees no loop in any other cycle. */
bool devenq_is_reducible(LLVMValueRef function);

/* Lists the blocks that can be reached, in reverse post-order. In a reducible function, only the
 * edges that end a lap then lead to an earlier block or to the same one.
 */
struct devenq_node *devenq_find_loops(void *mem_ctx, LLVMValueRef function, unsigned *num_nodes);

#ifdef __cplusplus
}
#endif
