/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Blocks that clang's parser lets through, and its code generator cannot handle. */

//! options -cl-std=CL2.0 -DCHOSEN
//! build-fails :32:
//! options -cl-std=CL2.0 -DNOTHING
//! build-fails :34:
//! options -cl-std=CL2.0 -DNOTHING_CALLED
//! build-fails :37:
//! options -cl-std=CL2.0 -DSTRUCT
//! build-fails :39:
//! build-fails a block that is enqueued cannot return a struct
//! options -cl-std=CL2.0 -DCOMMA
//! build-fails :41:

typedef void (^task)(void);

struct large {
   int words[40];
};

kernel void
parent(global int *out)
{
   task one = ^{ out[0] = 1; }, two = ^{ out[0] = 2; };

#if defined(CHOSEN)
   TASK(out[1] ? one : two);
#elif defined(NOTHING)
   TASK((task)0);
#elif defined(NOTHING_CALLED)
   task none = 0;
   none();
#elif defined(STRUCT)
   TASK(^{ return (struct large){{out[0]}}; });
#elif defined(COMMA)
   out[0] = get_kernel_work_group_size((out[1]++, one));
#endif
}
