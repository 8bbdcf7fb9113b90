/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* stock.bin, by stock Clover 25.0.7. With -DOBJECT, stock-object.bin. */

void
square(global int *out)
{
   out[get_global_id(0)] = get_global_id(0) * get_global_id(0);
}

#ifndef OBJECT
kernel void
run(global int *out)
{
   square(out);
}
#endif
