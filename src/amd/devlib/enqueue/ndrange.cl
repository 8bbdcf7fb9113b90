/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Ranges: building them, checking them, and the queries that take them. */

#include "board.h"
#include "builtins/builtin.h"
#include "ndrange.h"

/* The edge of the square that a range of two or three dimensions starts from. */
#define TILE_EDGE 16

static ndrange_t
make_range(uint dims, const size_t *offset, const size_t *size, const size_t *local_size)
{
   ndrange_t range = {.workDimension = dims};

#pragma unroll
   for (uint i = 0; i < 3; i++) {
      range.globalWorkOffset[i] = i < dims && offset ? offset[i] : 0;
      range.globalWorkSize[i] = i < dims ? size[i] : 1;

      /* Zero stands for no local size, so one that is really zero must stay invalid. */
      if (local_size)
         range.localWorkSize[i] = i < dims ? local_size[i] ?: ULONG_MAX : 1;
   }
   return range;
}

ndrange_t OVERLOAD
ndrange_1D(size_t size)
{
   return make_range(1, NULL, &size, NULL);
}

ndrange_t OVERLOAD
ndrange_1D(size_t size, size_t local_size)
{
   return make_range(1, NULL, &size, &local_size);
}

ndrange_t OVERLOAD
ndrange_1D(size_t offset, size_t size, size_t local_size)
{
   return make_range(1, &offset, &size, &local_size);
}

#define DEFINE_NDRANGE(dims, space)                                                                \
   ndrange_t OVERLOAD ndrange_##dims##D(space const size_t *size)                                  \
   {                                                                                               \
      return make_range(dims, NULL, size, NULL);                                                   \
   }                                                                                               \
   ndrange_t OVERLOAD ndrange_##dims##D(space const size_t *size, space const size_t *local_size)  \
   {                                                                                               \
      return make_range(dims, NULL, size, local_size);                                             \
   }                                                                                               \
   ndrange_t OVERLOAD ndrange_##dims##D(space const size_t *offset, space const size_t *size,      \
                                        space const size_t *local_size)                            \
   {                                                                                               \
      return make_range(dims, offset, size, local_size);                                           \
   }

/* Clang declares these with one address space or the other, depending on the header. */
#if !DEVENQ_PRIVATE_IS_GENERIC
DEFINE_NDRANGE(2, private)
DEFINE_NDRANGE(3, private)
#endif
DEFINE_NDRANGE(2, generic)
DEFINE_NDRANGE(3, generic)

/* SPIR-V's OpBuildNDRange, in which a local size of zero stands for none. */
ndrange_t
__devenq_build_ndrange_1D(size_t offset, size_t size, size_t local_size)
{
   return make_range(1, &offset, &size, local_size ? &local_size : NULL);
}

#define DEFINE_BUILD_NDRANGE(dims)                                                                 \
   ndrange_t __devenq_build_ndrange_##dims##D(const size_t *offset, const size_t *size,            \
                                              const size_t *local_size)                            \
   {                                                                                               \
      return local_size[0] | local_size[1] | local_size[dims - 1]                                  \
                ? make_range(dims, offset, size, local_size)                                       \
                : make_range(dims, offset, size, NULL);                                            \
   }
DEFINE_BUILD_NDRANGE(2)
DEFINE_BUILD_NDRANGE(3)

static uint
fit(uint size, uint limit, bool uniform)
{
   uint edge = devenq_min(size, limit);
   while (uniform && size % edge)
      edge--;
   return edge;
}

static uint3
choose_local_size(uint3 size, bool uniform)
{
   const uint y =
      fit(size.y, DEVENQ_BASE_GROUP_SIZE / devenq_min(size.x, (uint)TILE_EDGE), uniform);
   const uint x = fit(size.x, DEVENQ_BASE_GROUP_SIZE / y, uniform);

   return (uint3)(x, y, fit(size.z, DEVENQ_BASE_GROUP_SIZE / (x * y), uniform));
}

static ulong3
load_sizes(private const size_t *array)
{
   return (ulong3)(array[0], array[1], array[2]);
}

/* All three components are from 1 to `limit`. */
static bool
in_range(ulong3 v, ulong limit)
{
   return v.x - 1 < limit && v.y - 1 < limit && v.z - 1 < limit;
}

struct devenq_geometry
__devenq_geometry(private const ndrange_t *range, bool uniform)
{
   const ulong3 size = load_sizes(range->globalWorkSize),
                local_size = load_sizes(range->localWorkSize);
   const long3 wraps = load_sizes(range->globalWorkOffset) > ULONG_MAX - size;
   struct devenq_geometry g = {.global_size = __builtin_convertvector(size, uint3)};

   if (range->workDimension - 1 >= 3 || !in_range(size, UINT_MAX) || wraps.x | wraps.y | wraps.z)
      return g;

   if (!local_size.x)
      g.local_size = choose_local_size(g.global_size, uniform);
   else if (in_range(local_size, DEVENQ_MAX_GROUP_SIZE))
      g.local_size = __builtin_convertvector(local_size, uint3);
   else
      return g;

   const uint3 groups = (g.global_size - 1) / g.local_size + 1;
   const uint3 spare = groups * g.local_size - g.global_size;
   const ulong plane = (ulong)groups.x * groups.y;

   g.num_groups = plane * groups.z;
   g.valid = devenq_volume(g.local_size) <= DEVENQ_MAX_GROUP_SIZE && plane <= DEVENQ_MAX_GROUPS &&
             plane * groups.z <= DEVENQ_MAX_GROUPS && !(uniform && (spare.x | spare.y | spare.z));
   return g;
}

uint
__devenq_block_group_size(uint block)
{
   return devenq_block_info(__devenq_tree(), block)->max_group_size;
}

static uint
group_volume(private const ndrange_t *range, bool uniform)
{
   const struct devenq_geometry g = __devenq_geometry(range, uniform);
   return g.valid ? devenq_volume(g.local_size) : 0;
}

uint
__devenq_block_sub_groups(private const ndrange_t *range, uint uniform)
{
   return (group_volume(range, uniform) + devenq_wave_size() - 1) / devenq_wave_size();
}

uint
__devenq_block_sub_group_size(private const ndrange_t *range, uint uniform)
{
   return devenq_min(group_volume(range, uniform), devenq_wave_size());
}
