/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What cannot be supported fails to build, and the log has the cause and the line. */

//! also linked

//! options -cl-std=CL2.0 -DRECURSION
//! build-fails :24: error: recursion is not supported
//! options -cl-std=CL2.0 -DLOCALS
//! build-fails :35: error:
//! build-fails 11 local arguments
//! options -cl-std=CL2.0 -DCAPTURES
//! build-fails :40: error:
//! build-fails and the limit is 2048

#define L local void *

int
depth(global int *links, int node)
{
   return node ? 1 + depth(links, links[node]) * depth(links, links[node + 1]) : 0;
}

kernel void
parent(global int *out)
{
#if defined(RECURSION)
   TASK(^{ out[0] = depth(out, out[1]); });
#elif defined(LOCALS)
   void (^child)(L, L, L, L, L, L, L, L, L, L, L) =
      ^(L a, L b, L c, L d, L e, L f, L g, L h, L i, L j, L k) {};
   TASK(child, 4u, 4u, 4u, 4u, 4u, 4u, 4u, 4u, 4u, 4u, 4u);
#elif defined(CAPTURES)
   struct {
      int values[600];
   } large = {{out[0]}};
   TASK(^{ out[0] = large.values[out[1]]; });
#endif
}
