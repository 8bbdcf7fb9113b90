/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What a device can do, in OpenCL's terms, and which queues it can therefore have. */

#include <sys/utsname.h>

#include "answer.h"
#include "image.h"
#include "output.h"

#define ATOMIC_CAPABILITIES                                                                        \
   (CL_DEVICE_ATOMIC_ORDER_RELAXED | CL_DEVICE_ATOMIC_ORDER_ACQ_REL |                              \
    CL_DEVICE_ATOMIC_ORDER_SEQ_CST | CL_DEVICE_ATOMIC_SCOPE_WORK_GROUP |                           \
    CL_DEVICE_ATOMIC_SCOPE_DEVICE | CL_DEVICE_ATOMIC_SCOPE_ALL_DEVICES)

#define FLOAT_ATOMIC_CAPABILITIES                                                                  \
   (CL_DEVICE_GLOBAL_FP_ATOMIC_LOAD_STORE_EXT | CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT |               \
    CL_DEVICE_GLOBAL_FP_ATOMIC_MIN_MAX_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_LOAD_STORE_EXT |            \
    CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_MIN_MAX_EXT)

/* Pipe arguments and open reservations have no limit. This is what programs may rely on. */
#define NOMINAL_PIPE_LIMIT 16

/* Images and samplers are limited only by the size of the arguments. */
#define NOMINAL_IMAGE_LIMIT 128

const char *const devenq_extensions[] = {
   "cl_amd_device_attribute_query",
   "cl_amd_media_ops",
   "cl_amd_media_ops2",
   "cl_ext_float_atomics",
   "cl_khr_3d_image_writes",
   "cl_khr_create_command_queue",
   "cl_khr_depth_images",
   "cl_khr_device_uuid",
   "cl_khr_expect_assume",
   "cl_khr_fp16",
   "cl_khr_il_program",
   "cl_khr_pci_bus_info",
   "cl_khr_spirv_linkonce_odr",
   "cl_khr_spirv_no_integer_wrap_decoration",
   "cl_khr_subgroup_ballot",
   "cl_khr_subgroup_clustered_reduce",
   "cl_khr_subgroup_extended_types",
   "cl_khr_subgroup_non_uniform_arithmetic",
   "cl_khr_subgroup_non_uniform_vote",
   "cl_khr_subgroup_shuffle",
   "cl_khr_subgroup_shuffle_relative",
   "cl_khr_subgroups",
   "cl_khr_suggested_local_work_size",
   NULL,
};

const char *const devenq_c_features[] = {
   "__opencl_c_3d_image_writes",
   "__opencl_c_atomic_order_acq_rel",
   "__opencl_c_atomic_order_seq_cst",
   "__opencl_c_atomic_scope_all_devices",
   "__opencl_c_atomic_scope_device",
   "__opencl_c_device_enqueue",
   "__opencl_c_ext_fp32_global_atomic_add",
   "__opencl_c_ext_fp32_global_atomic_min_max",
   "__opencl_c_ext_fp32_local_atomic_add",
   "__opencl_c_ext_fp32_local_atomic_min_max",
   "__opencl_c_ext_fp64_global_atomic_add",
   "__opencl_c_ext_fp64_global_atomic_min_max",
   "__opencl_c_ext_fp64_local_atomic_add",
   "__opencl_c_ext_fp64_local_atomic_min_max",
   "__opencl_c_generic_address_space",
   "__opencl_c_images",
   "__opencl_c_pipes",
   "__opencl_c_program_scope_global_variables",
   "__opencl_c_read_write_images",
   "__opencl_c_subgroups",
   "__opencl_c_work_group_collective_functions",
   NULL,
};

static struct devenq_answer
as_uuid(struct pipe_screen *screen, void (*get)(struct pipe_screen *screen, char *uuid))
{
   struct devenq_answer answer = {sizeof(answer.uuid)};

   get(screen, answer.uuid);
   return answer;
}

/* Programs such as mfakto choose their kernels by looking in the name for that of the instruction
 * set, which is all that AMD's runtime puts there. The latest chips have no other name in Mesa.
 *
 * If the whole is too long, it is the board's name that is cut short.
 */
static struct devenq_answer
describe_name(const struct pipe_chip_info *chip)
{
   const struct devenq_answer end =
      strcmp(chip->name, chip->isa)
         ? devenq_as_text(" (%s, %s, %s)", chip->driver, chip->name, chip->isa)
         : devenq_as_text(" (%s, %s)", chip->driver, chip->name);

   return devenq_as_text("%.*s%s", (int)(sizeof(end.text) - end.size_B), chip->board, end.text);
}

static struct devenq_answer
describe_versions(const struct pipe_chip_info *chip)
{
   struct utsname system = {0};

   uname(&system);
   return devenq_as_text(PACKAGE_VERSION " (LLVM " DEVENQ_LLVM_VERSION ", DRM %u.%u, %.28s)",
                         chip->drm_major, chip->drm_minor, system.release);
}

struct devenq_answer
devenq_device_query(const struct devenq_device *dev, cl_device_info param)
{
   const struct pipe_device_enqueue *limits = dev->driver;
   const struct pipe_caps *caps = &dev->screen->caps;
   const size_t most = DEVENQ_MAX_GROUP_SIZE;

   switch (param) {
   case CL_DEVICE_NAME:
      return describe_name(&dev->chip);
   case CL_DEVICE_VENDOR:
      return devenq_as_text("%s", dev->chip.vendor);
   case CL_DRIVER_VERSION:
      return describe_versions(&dev->chip);

   case CL_DEVICE_UUID_KHR:
      return as_uuid(dev->screen, dev->screen->get_device_uuid);
   case CL_DRIVER_UUID_KHR:
      return as_uuid(dev->screen, dev->screen->get_driver_uuid);
   case CL_DEVICE_LUID_KHR: /* only Windows has these */
      return (struct devenq_answer){CL_LUID_SIZE_KHR, .u64 = 0};
   case CL_DEVICE_LUID_VALID_KHR:
   case CL_DEVICE_NODE_MASK_KHR:
      return devenq_as_uint(0);
   case CL_DEVICE_PCI_BUS_INFO_KHR:
      return (struct devenq_answer){
         sizeof(cl_device_pci_bus_info_khr),
         .bus = {caps->pci_group, caps->pci_bus, caps->pci_device, caps->pci_function},
      };

   case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return devenq_as_size(most);
   case CL_DEVICE_MAX_WORK_ITEM_SIZES:
      return (struct devenq_answer){3 * sizeof(size_t), .sizes = {most, most, most}};
   case CL_DEVICE_SVM_CAPABILITIES:
      return devenq_as_ulong(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER | CL_DEVICE_SVM_FINE_GRAIN_BUFFER);

   case CL_DEVICE_HALF_FP_CONFIG:
   case CL_DEVICE_SINGLE_FP_CONFIG:
      return devenq_as_ulong(CL_FP_DENORM | CL_FP_FMA | CL_FP_INF_NAN | CL_FP_ROUND_TO_NEAREST |
                             CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT);

   /* A lane's registers have 32 bits, and wider vectors only take more of them. AMD's runtime gives
    * the same for integers and floats (rocdevice.cpp). Programs such as hashcat go by these.
    */
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_CHAR:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_CHAR:
      return devenq_as_uint(4);
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_HALF:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_SHORT:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_HALF:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_SHORT:
      return devenq_as_uint(2);
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_DOUBLE:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_INT:
   case CL_DEVICE_NATIVE_VECTOR_WIDTH_LONG:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_DOUBLE:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_FLOAT:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_INT:
   case CL_DEVICE_PREFERRED_VECTOR_WIDTH_LONG:
      return devenq_as_uint(1);

   case CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT:
   case CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT:
      return devenq_as_ulong(FLOAT_ATOMIC_CAPABILITIES);
   case CL_DEVICE_HALF_FP_ATOMIC_CAPABILITIES_EXT:
      return devenq_as_ulong(0);

   case CL_DEVICE_MAX_PARAMETER_SIZE:
      return devenq_as_size(DEVENQ_MAX_PARAMETER_B);
   case CL_DEVICE_PRINTF_BUFFER_SIZE:
      return devenq_as_size(devenq_output_size_B());
   case CL_DEVICE_PROFILING_TIMER_RESOLUTION:
      return devenq_as_size(caps->timer_resolution);

   case CL_DEVICE_IMAGE2D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE2D_MAX_WIDTH:
      return devenq_as_size(DEVENQ_MAX_IMAGE_2D);
   case CL_DEVICE_IMAGE3D_MAX_DEPTH:
   case CL_DEVICE_IMAGE3D_MAX_HEIGHT:
   case CL_DEVICE_IMAGE3D_MAX_WIDTH:
   case CL_DEVICE_IMAGE_MAX_ARRAY_SIZE:
      return devenq_as_size(DEVENQ_MAX_IMAGE_3D);
   case CL_DEVICE_IMAGE_MAX_BUFFER_SIZE:
      return devenq_as_size(DEVENQ_MAX_IMAGE_BUFFER);
   case CL_DEVICE_MAX_READ_IMAGE_ARGS:
   case CL_DEVICE_MAX_READ_WRITE_IMAGE_ARGS:
   case CL_DEVICE_MAX_SAMPLERS:
   case CL_DEVICE_MAX_WRITE_IMAGE_ARGS:
      return devenq_as_uint(NOMINAL_IMAGE_LIMIT);
   case CL_DEVICE_IMAGE_BASE_ADDRESS_ALIGNMENT: /* in texels, of which the smallest is a byte */
   case CL_DEVICE_IMAGE_PITCH_ALIGNMENT:
      return devenq_as_uint(limits->get_image_alignment(dev->screen));

   case CL_DEVICE_IMAGE_SUPPORT:
   case CL_DEVICE_GENERIC_ADDRESS_SPACE_SUPPORT:
   case CL_DEVICE_NON_UNIFORM_WORK_GROUP_SUPPORT:
   case CL_DEVICE_PIPE_SUPPORT:
   case CL_DEVICE_SUB_GROUP_INDEPENDENT_FORWARD_PROGRESS:
   case CL_DEVICE_WORK_GROUP_COLLECTIVE_FUNCTIONS_SUPPORT:
      return devenq_as_uint(CL_TRUE);
   case CL_DEVICE_MAX_NUM_SUB_GROUPS:
      return devenq_as_uint(DEVENQ_MAX_GROUP_SIZE / limits->get_wave_size(dev->screen));
   case CL_DEVICE_PREFERRED_WORK_GROUP_SIZE_MULTIPLE:
      return devenq_as_size(limits->get_wave_size(dev->screen));
   case CL_DEVICE_ATOMIC_MEMORY_CAPABILITIES:
      return devenq_as_ulong(ATOMIC_CAPABILITIES);
   case CL_DEVICE_ATOMIC_FENCE_CAPABILITIES:
      return devenq_as_ulong(ATOMIC_CAPABILITIES | CL_DEVICE_ATOMIC_SCOPE_WORK_ITEM);
   case CL_DEVICE_MAX_GLOBAL_VARIABLE_SIZE:
   case CL_DEVICE_GLOBAL_VARIABLE_PREFERRED_TOTAL_SIZE:
      return devenq_as_size(DEVENQ_MAX_GLOBAL_VARIABLE_B);

   case CL_DEVICE_DEVICE_ENQUEUE_CAPABILITIES:
      return devenq_as_ulong(CL_DEVICE_QUEUE_SUPPORTED | CL_DEVICE_QUEUE_REPLACEABLE_DEFAULT);
   case CL_DEVICE_QUEUE_ON_DEVICE_PROPERTIES:
   case CL_DEVICE_QUEUE_ON_HOST_PROPERTIES:
      return devenq_as_ulong(DEVENQ_HOST_QUEUE_FLAGS);
   case CL_DEVICE_QUEUE_ON_DEVICE_PREFERRED_SIZE:
      return devenq_as_uint(limits->preferred_queue_B);
   case CL_DEVICE_QUEUE_ON_DEVICE_MAX_SIZE:
      return devenq_as_uint(limits->max_queue_B);
   case CL_DEVICE_MAX_ON_DEVICE_QUEUES:
      /* A context may have more. This many can be a launch's arguments, beside the default. */
      return devenq_as_uint(limits->max_queues - 1);
   case CL_DEVICE_MAX_ON_DEVICE_EVENTS:
      return devenq_as_uint(limits->max_events);

   case CL_DEVICE_MAX_PIPE_ARGS:
   case CL_DEVICE_PIPE_MAX_ACTIVE_RESERVATIONS:
      return devenq_as_uint(NOMINAL_PIPE_LIMIT);
   case CL_DEVICE_PIPE_MAX_PACKET_SIZE:
      return devenq_as_uint(limits->max_packet_B);

   default:
      return devenq_amd_attribute(dev, param);
   }
}

bool
devenq_parse_queue_properties(const struct devenq_device *dev, const cl_queue_properties *list,
                              struct devenq_queue_properties *properties)
{
   const cl_queue_properties *flags = NULL, *size_B = NULL;
   unsigned i = 0;

   for (; list && list[i]; i += 2) {
      if (list[i] == CL_QUEUE_PROPERTIES && !flags)
         flags = &list[i + 1];
      else if (list[i] == CL_QUEUE_SIZE && !size_B)
         size_B = &list[i + 1];
      else
         return false;
   }

   *properties = (struct devenq_queue_properties){
      .flags = flags ? *flags : 0,
      .size_B = size_B && *size_B ? *size_B : dev->driver->preferred_queue_B,
      .length = list ? i + 1 : 0,
   };

   const cl_command_queue_properties others = properties->flags & ~DEVENQ_HOST_QUEUE_FLAGS;
   if (!others)
      return !size_B;

   return (others & ~CL_QUEUE_ON_DEVICE_DEFAULT) == CL_QUEUE_ON_DEVICE &&
          properties->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE &&
          (!size_B || *size_B <= dev->driver->max_queue_B);
}
