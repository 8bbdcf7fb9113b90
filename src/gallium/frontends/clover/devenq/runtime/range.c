/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The work-groups of a launch: which ones a kernel may have, and what is in each. */

#include "range.h"

#include "util/u_math.h"

static uint64_t
volume(const uint32_t sizes[3])
{
   /* No group is as wide as this, and three such sizes still have a product. */
   const uint64_t most = 1 << 20;
   return MIN2(sizes[0], most) * MIN2(sizes[1], most) * MIN2(sizes[2], most);
}

static size_t
max_group_size(const struct devenq_entry *entry)
{
   const uint64_t required = volume(entry->kernel->required_size);
   const uint64_t by_ids =
      entry->code->program->has_narrow_ids ? DEVENQ_BASE_GROUP_SIZE : DEVENQ_MAX_GROUP_SIZE;

   return MIN2(required ? required : by_ids, entry->needs.max_group_size);
}

/* The largest group that divides the range, and of those the widest. Groups beyond the base size
 * would fill the GPU no better.
 */
static void
choose_local_size(struct devenq_range *range)
{
   const uint32_t *global = range->global_size, most = DEVENQ_BASE_GROUP_SIZE;
   const uint64_t ideal = MIN2(volume(global), most);
   uint32_t best = 0;

   for (uint32_t x = MIN2(global[0], most); x && best < ideal; x--) {
      if (global[0] % x)
         continue;

      for (uint32_t y = MIN2(global[1], most / x); y; y--) {
         if (global[1] % y)
            continue;

         uint32_t z = MIN2(global[2], most / (x * y));
         while (global[2] % z)
            z--;

         if (x * y * z > best) {
            best = x * y * z;
            memcpy(range->local_size, (uint32_t[]){x, y, z}, sizeof(range->local_size));
         }
      }
   }
}

static cl_int
check_local_size(const struct devenq_range *range, const struct devenq_entry *entry)
{
   const uint32_t *required = entry->kernel->required_size, *local = range->local_size;

   for (unsigned i = 0; i < 3; i++) {
      if (local[i] > DEVENQ_MAX_GROUP_SIZE)
         return CL_INVALID_WORK_ITEM_SIZE;
      if (!local[i] || (required[i] && required[i] != local[i]) ||
          (!entry->kernel->non_uniform && range->global_size[i] % local[i]))
         return CL_INVALID_WORK_GROUP_SIZE;
   }
   return volume(local) <= max_group_size(entry) ? CL_SUCCESS : CL_INVALID_WORK_GROUP_SIZE;
}

cl_int
devenq_range_init(struct devenq_range *range, const struct devenq_launch_info *info)
{
   const uint32_t *required = info->entry->kernel->required_size;

   if (info->dims < 1 || info->dims > 3)
      return CL_INVALID_WORK_DIMENSION;

   *range = (struct devenq_range){.global_size = {1, 1, 1}, .local_size = {1, 1, 1}};
   for (unsigned i = 0; i < info->dims; i++) {
      const size_t size = info->global_size ? info->global_size[i] : 0;
      const size_t offset = info->offset ? info->offset[i] : 0;

      /* A kernel gets both as 32-bit values. */
      if (size > UINT32_MAX)
         return CL_INVALID_GLOBAL_WORK_SIZE;
      if (offset > UINT32_MAX)
         return CL_INVALID_GLOBAL_OFFSET;

      range->global_size[i] = size;
      range->offset[i] = offset;
      range->is_empty |= !size;
      if (info->local_size)
         range->local_size[i] = MIN2(info->local_size[i], UINT32_MAX);
   }
   if (range->is_empty)
      return CL_SUCCESS;

   if (!info->local_size && required[0])
      memcpy(range->local_size, required, sizeof(range->local_size));
   else if (!info->local_size)
      choose_local_size(range);
   return check_local_size(range, info->entry);
}

cl_int
devenq_suggest_local_size(const struct devenq_launch_info *info, size_t *local_size)
{
   struct devenq_range range;
   const cl_int status = devenq_range_init(&range, info);

   if (status == CL_SUCCESS && range.is_empty)
      return CL_INVALID_GLOBAL_WORK_SIZE;
   for (unsigned i = 0; status == CL_SUCCESS && i < info->dims; i++)
      local_size[i] = range.local_size[i];
   return status;
}

/* The description does not give the type that a local argument points to, so this allows for
 * the largest one that fits.
 */
uint64_t
devenq_place_local(uint64_t *end, size_t size_B)
{
   size_B = CLAMP(size_B, 1, UINT32_MAX);

   const uint64_t offset = align64(*end, MIN2(1u << util_logbase2(size_B), sizeof(cl_long16)));
   *end = offset + size_B;
   return offset;
}

static struct devenq_answer
one_size(size_t size)
{
   return (struct devenq_answer){sizeof(size), .sizes = {size}};
}

struct devenq_answer
devenq_entry_query(const struct devenq_entry *entry, const struct devenq_argument *args,
                   cl_kernel_work_group_info param)
{
   uint64_t local_B = entry->needs.local_B;

   switch (param) {
   case CL_KERNEL_LOCAL_MEM_SIZE:
      for (unsigned i = 0; i < entry->kernel->num_args; i++) {
         if (args[i].kind == DEVENQ_ARGUMENT_LOCAL)
            devenq_place_local(&local_B, args[i].size_B);
      }
      return (struct devenq_answer){sizeof(cl_ulong), .u64 = local_B};
   case CL_KERNEL_PRIVATE_MEM_SIZE:
      return (struct devenq_answer){sizeof(cl_ulong), .u64 = entry->needs.private_B};
   case CL_KERNEL_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return one_size(entry->needs.wave_size);
   case CL_KERNEL_WORK_GROUP_SIZE:
      return one_size(max_group_size(entry));
   default:
      return (struct devenq_answer){0};
   }
}

/* A group of `count` whole sub-groups in `dims` dimensions, or zeros if there is none. */
static struct devenq_answer
size_for_sub_groups(const struct devenq_entry *entry, size_t count, unsigned dims)
{
   const uint32_t *required = entry->kernel->required_size;
   struct devenq_answer answer = {dims * sizeof(size_t)};
   uint32_t sizes[3] = {1, 1, 1};

   if (count > max_group_size(entry) / entry->needs.wave_size)
      return answer;

   if (required[0])
      memcpy(sizes, required, dims * sizeof(*sizes));
   else
      sizes[0] = count * entry->needs.wave_size;

   for (unsigned i = 0; count && volume(sizes) == count * entry->needs.wave_size && i < dims; i++)
      answer.sizes[i] = sizes[i];
   return answer;
}

struct devenq_answer
devenq_sub_group_query(const struct devenq_entry *entry, cl_kernel_sub_group_info param,
                       const void *input, size_t input_B, size_t room_B)
{
   const size_t wave = entry->needs.wave_size, *inputs = input;
   const size_t num_inputs = input && input_B % sizeof(size_t) == 0 ? input_B / sizeof(size_t) : 0;
   const bool has_group = num_inputs >= 1 && num_inputs <= 3;
   size_t items = 1;

   for (unsigned i = 0; has_group && i < num_inputs; i++)
      items *= inputs[i];

   if (param == CL_KERNEL_MAX_SUB_GROUP_SIZE_FOR_NDRANGE && has_group)
      return one_size(MIN2(items, wave));
   if (param == CL_KERNEL_SUB_GROUP_COUNT_FOR_NDRANGE && has_group)
      return one_size(DIV_ROUND_UP(items, wave));
   if (param == CL_KERNEL_LOCAL_SIZE_FOR_SUB_GROUP_COUNT && num_inputs == 1 &&
       room_B >= sizeof(size_t))
      return size_for_sub_groups(entry, inputs[0], MIN2(room_B / sizeof(size_t), 3));
   if (param == CL_KERNEL_MAX_NUM_SUB_GROUPS)
      return one_size(DIV_ROUND_UP(max_group_size(entry), wave));
   if (param == CL_KERNEL_COMPILE_NUM_SUB_GROUPS)
      return one_size(0);
   return (struct devenq_answer){0};
}
