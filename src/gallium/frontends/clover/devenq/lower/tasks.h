/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What find_tasks.c asks about a block. */

#pragma once

#include "lowering.h"

enum devenq_operation {
   /* It may depend on which lanes run beside it, or we do not know what it does. */
   DEVENQ_OP_NOT_FOR_TASKS,

   DEVENQ_OP_PLAIN,

   /* A call that takes the handles of queues, events or pipes. They look like pointers. */
   DEVENQ_OP_WITH_HANDLES,

   /* Through these, a work-item can learn what others are doing meanwhile. The first argument is
    * the object that they share.
    */
   DEVENQ_OP_ATOMIC,
   DEVENQ_OP_POLL, /* of a pipe or an event, so it takes handles too */
};

/* Maps the functions that a task may call to their operations. It lasts until the lowering ends. */
struct hash_table *devenq_list_task_calls(struct devenq_lowering *l);

enum devenq_operation devenq_operation_of(struct hash_table *task_calls, LLVMValueRef instr);

/* Whether the block has a loop in which a work-item may wait for another. */
bool devenq_may_wait(struct devenq_lowering *l, struct hash_table *task_calls,
                     const struct devenq_body *block);
