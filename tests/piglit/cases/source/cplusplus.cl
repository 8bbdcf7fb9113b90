/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* C++ for OpenCL, in both of its versions. */

//! also unoptimised
//! no-spirv O0 O2

//! queue default 16384
//! options -cl-std=CLC++
//! launch parent 4 4
//! expect 0 : 10 12 14 16 100
//! clear
//! options -cl-std=CLC++2021
//! launch parent 4 4
//! expect 0 : 10 12 14 16 202100

//! options -cl-std=CLC++ -DCONSTRUCTED
//! build-fails a program-scope variable must have a constant initialiser

namespace shapes {

template <typename T> struct line {
   line(T slope, T offset) : slope(slope), offset(offset)
   {
   }

   T operator()(T x) const
   {
      return slope * x + offset;
   }

   T slope, offset;
};

void
set_later(global int *where, int value)
{
   TASK((^{ *where = value; }));
}

} // namespace shapes

#ifdef CONSTRUCTED
shapes::line<int> early(get_work_dim(), 0);
#endif

kernel void
parent(global int *out)
{
   const shapes::line<int> line(2, 10);
   const auto at = [&](int x) { return max(line(x), 0); };

   shapes::set_later(out + get_global_id(0), at(get_global_id(0)));
   out[4] = __OPENCL_CPP_VERSION__;
}
