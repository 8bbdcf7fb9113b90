/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A child cannot reach its parent's private or local memory. */

//! options -cl-std=CL2.0 -DPOINTER=&own
//! build-fails :35: error: the enqueued block captures a pointer to private memory
//! options -cl-std=CL2.0 -DPOINTER=shared+out[1]
//! build-fails :35: error: the enqueued block captures a pointer to local memory
//! options -cl-std=CL2.0 -DPOINTER=out[1]?&own:0 -cl-opt-disable
//! build-fails :35: error: the enqueued block captures a pointer to private memory
//! options -cl-std=CL2.0 -DPOINTER=out -DTYPED
//! build-fails :46: error: the enqueued block captures a pointer to local memory
//! options -cl-std=CL2.0 -DPOINTER=out -DMEMBER
//! build-fails :49: error: the enqueued block captures a pointer to private memory

/* A pointer that may well be to global memory is allowed, and so is a null one. */
//! options -cl-std=CL2.0 -DPOINTER=out[1]?&own:(int*)out
//! queue default 16384
//! launch parent 1 1 local:16
//! expect 0 : 7 0 1

struct holder {
   int count;
   int *pointer;
};

static void
set_later(int *pointer)
{
   const int value = 7;

   TASK(^{ *pointer = value; });
}

kernel void
parent(global int *out, local int *shared)
{
   int own = out[3];
   local int *none = NULL;

   set_later(POINTER);
#if defined(TYPED)
   TASK(^{ *shared = 1; });
#elif defined(MEMBER)
   const struct holder holder = {1, &own};
   TASK(^{ *holder.pointer = holder.count; });
#endif
   TASK(^{ out[2] = !none; });
}
