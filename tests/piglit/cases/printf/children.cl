/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Children print too, after their parent, and no line is torn by another. */

//! also unoptimised

//! queue default 16384
//! launch parent 1 1
//! stdout parent
//! stdout-anywhere child 0 of 3
//! stdout-anywhere child 1 of 3
//! stdout-anywhere child 2 of 3
//! stdout-anywhere grandchild of 2
//! launch silent_parent 1 1
//! stdout only the child

kernel void
parent(global int *out)
{
   printf("parent\n");
   ENQUEUE(ndrange_1D(3), ^{
      const int id = get_global_id(0);
      printf("%s %d of %zu\n", "child", id, get_global_size(0));

      if (id == 2) {
         TASK(^{ printf("grandchild of %d\n", id); });
      }
   });
}

kernel void
silent_parent(global int *out)
{
   TASK(^{ printf("only the child\n"); });
}
