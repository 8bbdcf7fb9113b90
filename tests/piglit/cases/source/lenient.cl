/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Source that clang 19 built with a warning, or with none, and that later versions object to. */

//! launch loose 1 1
//! expect 0 : 1065353216 1 7
//! options -cl-std=CL1.2
//! launch loose 1 1
//! expect 0 : 1065353216 1 7
//! options -cl-std=CL1.2 -Werror
//! build-fails incompatible pointer types
//! options -cl-std=CL1.2 -Werror -DSTRICT
//! launch strict 1 1
//! expect 0 : 3

/* NOLINTBEGIN */
#ifdef STRICT

struct entry {
   const int key;
   int value;
};

kernel void
strict(global int *out)
{
   struct entry entry;

   entry.value = 3;
   out[0] = entry.value;
}

#else

void
set_to_one(global float *value)
{
   *value = 1;
}

kernel void
loose(global int *out)
{
   const int id = get_global_id(0);

   set_to_one(out);
   out[1] = id + 5 < 3 < 1;
   out[2] = 7;
}

#endif
/* NOLINTEND */
