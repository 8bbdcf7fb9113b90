/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* OpenCL's host queues, commands and buffers, on a Gallium screen that has
 * pipe_device_enqueue. A frontend checks the application's arguments, makes a
 * command from them, and enqueues it. Any thread may call any of these.
 *
 * A function that returns a pointer returns NULL if memory is short.
 */

#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "CL/cl.h"
#include "CL/cl_ext.h"
#include "amd/devlib/abi/program.h"

#ifdef __cplusplus
extern "C" {
#endif

struct devenq_buffer;
struct devenq_code;
struct devenq_command;
struct devenq_device;
struct devenq_device_queue;
struct devenq_entry;
struct devenq_host_queue;
struct devenq_svm;
struct pipe_screen;

/* Devices. One must outlive all that is made for it. */

struct devenq_device *devenq_device_create(struct pipe_screen *screen);
void devenq_device_destroy(struct devenq_device *dev);

/* The answer to a query whose value is one number, up to three sizes, or a short id. */
struct devenq_answer {
   size_t size_B; /* 0 if the query is not known here */
   union {
      cl_uint u32;
      cl_ulong u64;
      size_t sizes[3];
      cl_device_pci_bus_info_khr bus;
      char uuid[CL_UUID_SIZE_KHR];
      char text[64]; /* Programs such as x264 have no room for more. */
   };
};

/* Answers for device enqueue, pipes and the rest of OpenCL 2.0 that the runtime brings. */
struct devenq_answer devenq_device_query(const struct devenq_device *dev, cl_device_info param);

/* The extensions and the optional features of OpenCL C 3.0 that come with it, each up to a NULL. */
extern const char *const devenq_extensions[];
extern const char *const devenq_c_features[];

/* The clock of the profiling times, and the host's at the same moment. */
void devenq_device_clocks(struct devenq_device *dev, cl_ulong *device_ns, cl_ulong *host_ns);

/* Whether the environment asks for what trees do. Programs must then be built to record it. */
bool devenq_is_tracing(void);

/* Whether the environment asks for programs to be built without tasks. */
bool devenq_forbids_tasks(void);

/* What programs must be built for, if devenq-run has loaded a watcher. */
enum devenq_watch devenq_wanted_watch(void);

/* Buffers and pipes. Any device may use one, and its contents follow the commands. */

/* The frontend's object for a buffer. A command holds a reference to that object, which
 * keeps both the buffer and the application's destructor callbacks waiting.
 */
struct devenq_buffer_owner {
   void *object;
   void (*retain)(void *object);
   bool (*release)(void *object); /* returns whether that was the last reference */
   void (*destroy)(void *object);
};

struct devenq_buffer *devenq_buffer_create(const struct devenq_buffer_owner *owner,
                                           cl_mem_flags flags, size_t size_B, void *host_ptr);
struct devenq_buffer *devenq_sub_buffer_create(const struct devenq_buffer_owner *owner,
                                               struct devenq_buffer *parent, cl_mem_flags flags,
                                               size_t offset, size_t size_B);
struct devenq_buffer *devenq_pipe_create(const struct devenq_buffer_owner *owner,
                                         struct devenq_device *dev, unsigned packet_B,
                                         unsigned max_packets);
void devenq_buffer_destroy(struct devenq_buffer *buffer);

/* Gives back a reference to the buffer's owner. */
void devenq_buffer_release(struct devenq_buffer *buffer);
size_t devenq_buffer_size(const struct devenq_buffer *buffer);
bool devenq_buffer_is_svm(const struct devenq_buffer *buffer);

/* The maps that have been made and not yet given to devenq_unmap(). */
unsigned devenq_buffer_map_count(struct devenq_buffer *buffer);

/* Images. One is a buffer that knows its texels, and is destroyed, unmapped and migrated as one. */

/* Returns how many there are, and writes as many as `room` allows. `flags` must be valid. */
unsigned devenq_image_formats(cl_mem_flags flags, cl_mem_object_type type, cl_image_format *list,
                              unsigned room);

/* Returns the flags with those that come by default or from a parent, or 0 if they are not valid.
 * `parent` is 0 for an image that has memory of its own.
 */
cl_mem_flags devenq_image_flags(cl_mem_flags flags, cl_mem_flags parent);

struct devenq_image_info {
   struct devenq_device *const *devices; /* all that may use it */
   unsigned num_devices;
   cl_mem_flags flags; /* from devenq_image_flags() */
   cl_image_format format;
   cl_image_desc desc;
   struct devenq_buffer *parent; /* for desc.mem_object */
   void *host_ptr;
   size_t max_size_B;
};

/* Checks all of that, and puts the pitches that the application sees in `desc`, with zeros for the
 * sizes that the type does not have. Returns the size of its texels at those pitches.
 */
cl_int devenq_image_check(struct devenq_image_info *info, size_t *size_B);
cl_int devenq_image_create(const struct devenq_buffer_owner *owner,
                           const struct devenq_image_info *info, struct devenq_buffer **image);
unsigned devenq_texel_size(const struct devenq_buffer *image);

/* What a kernel is given for a sampler, or 0 if that is not a valid one. */
uint32_t devenq_sampler_bits(cl_bool normalised, cl_addressing_mode addressing,
                             cl_filter_mode filter);

/* Shared virtual memory. A heap has the allocations of one context. */

struct devenq_svm *devenq_svm_create(struct devenq_device *const *devices, unsigned num_devices);
void devenq_svm_destroy(struct devenq_svm *svm);

#define DEVENQ_SVM_MAX_ALIGN 4096

/* Returns memory that has the same address on the host and on each device. It is aligned for any
 * type, and to `align_B`, which is 0 or a power of two. The host needs no map to use it if it is
 * fine-grained.
 */
void *devenq_svm_alloc(struct devenq_svm *svm, size_t size_B, size_t align_B,
                       cl_svm_mem_flags flags);

/* Commands and buffers that have been given the memory keep it until they end. */
void devenq_svm_free(struct devenq_svm *svm, void *pointer);

/* Returns a reference to the allocation that a pointer is in, as a buffer, and the pointer's
 * offset. If there is none, it returns NULL.
 */
struct devenq_buffer *devenq_svm_find(struct devenq_svm *svm, const void *pointer, size_t *offset);

/* A built program on one device. It is uploaded once, for its first launch. */

/* Takes over `program`, and copies the ELF. Returns CL_INVALID_BINARY if that lacks a kernel. */
cl_int devenq_code_create(struct devenq_device *dev, struct devenq_program *program,
                          const void *elf, size_t elf_B, struct devenq_code **code);

/* Launches hold their own references. */
void devenq_code_release(struct devenq_code *code);
const struct devenq_program *devenq_code_program(const struct devenq_code *code);

/* Returns one of its kernels, which lasts as long as it does, or NULL. */
struct devenq_entry *devenq_code_find(struct devenq_code *code, const char *name);
const struct devenq_kernel *devenq_entry_kernel(const struct devenq_entry *entry);

/* Queues. */

#define DEVENQ_HOST_QUEUE_FLAGS (CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE | CL_QUEUE_PROFILING_ENABLE)

struct devenq_queue_properties {
   cl_command_queue_properties flags;
   unsigned size_B; /* of a device queue */
   unsigned length; /* of the list, with its final 0 */
};

/* Returns false for a list that clCreateCommandQueueWithProperties must refuse. */
bool devenq_parse_queue_properties(const struct devenq_device *dev, const cl_queue_properties *list,
                                   struct devenq_queue_properties *properties);

/* Launches hold their own references. */
struct devenq_device_queue *devenq_device_queue_create(struct devenq_device *dev, unsigned size_B);
void devenq_device_queue_release(struct devenq_device_queue *queue);

/* For a kernel that has been launched: why the driver had to run its tree in the safe mode, or
 * NULL. */
const char *devenq_safe_mode_warning(const struct devenq_entry *entry);

/* The frontend's context, which a host queue holds until its last command has ended. */
struct devenq_queue_owner {
   void *object;
   void (*notify)(void *object, const char *message); /* says why a command is about to fail */
   void (*release)(void *object);
};

struct devenq_host_queue *devenq_host_queue_create(struct devenq_device *dev,
                                                   const struct devenq_queue_owner *owner);

/* The queue's commands still run. */
void devenq_host_queue_release(struct devenq_host_queue *queue);

/* Commands also start without this, but then wait a moment for others to share a submission. */
void devenq_flush(struct devenq_host_queue *queue);

/* Making commands. The caller gets one reference. */

/* Does nothing, but in its turn: a marker, a barrier or an empty range. */
struct devenq_command *devenq_marker(void);

/* Calls `call` on the queue's own thread, in its turn. `destroy` is called in any case. */
struct devenq_command *devenq_host_call(void (*call)(void *data), void (*destroy)(void *data),
                                        void *data);

/* One side of a copy: part of a buffer, or else of the application's memory. */
struct devenq_place {
   struct devenq_buffer *buffer;
   void *host;
   size_t offset, row_pitch, slice_pitch;
};

/* A read, a write or a copy. `region` is the bytes of a row, the rows and the slices. With no
 * bytes, this and a fill give a marker.
 */
struct devenq_command *devenq_copy(const struct devenq_place *dst, const struct devenq_place *src,
                                   const size_t region[3]);

#define DEVENQ_MAX_PATTERN_B 128

struct devenq_command *devenq_fill(struct devenq_buffer *buffer, size_t offset, size_t size_B,
                                   const void *pattern, unsigned pattern_B);
struct devenq_command *devenq_migrate(struct devenq_buffer *const *buffers, unsigned count);
struct devenq_command *devenq_map(const struct devenq_host_queue *queue,
                                  struct devenq_buffer *buffer, cl_map_flags flags, size_t offset,
                                  size_t size_B, void **pointer);

/* Part of an image, as the application gave it. These commands check it, and their pitches. */
struct devenq_image_part {
   struct devenq_buffer *image;
   const size_t *origin, *region;
   const struct devenq_device *dev; /* of the queue that the command is for */
};

/* A read, a write, or a copy to or from a buffer. Pitches of 0 mean that nothing is between rows.
 */
cl_int devenq_transfer_image(const struct devenq_image_part *part, const struct devenq_place *other,
                             bool to_image, struct devenq_command **command);
cl_int devenq_copy_image(const struct devenq_image_part *dst, const struct devenq_image_part *src,
                         struct devenq_command **command);
cl_int devenq_fill_image(const struct devenq_image_part *part, const void *color,
                         struct devenq_command **command);
cl_int devenq_map_image(const struct devenq_host_queue *queue, const struct devenq_image_part *part,
                        cl_map_flags flags, void **pointer, size_t *row_pitch, size_t *slice_pitch,
                        struct devenq_command **command);

/* Returns CL_INVALID_VALUE if the buffer is not mapped there. */
cl_int devenq_unmap(const struct devenq_host_queue *queue, struct devenq_buffer *buffer,
                    void *pointer, struct devenq_command **command);

enum devenq_argument_kind {
   DEVENQ_ARGUMENT_VALUE,
   DEVENQ_ARGUMENT_BUFFER,  /* or a pipe, an image or a null pointer */
   DEVENQ_ARGUMENT_POINTER, /* `value` itself, which is into shared virtual memory */
   DEVENQ_ARGUMENT_LOCAL,
   DEVENQ_ARGUMENT_QUEUE,
   DEVENQ_ARGUMENT_SAMPLER,
};

struct devenq_argument {
   enum devenq_argument_kind kind;
   size_t size_B; /* of a value or of local memory */
   union {
      const void *value;
      struct devenq_buffer *buffer;
      struct devenq_device_queue *queue;
      uint64_t sampler;
   };
};

/* What clGetKernelWorkGroupInfo says of a kernel with these arguments. */
struct devenq_answer devenq_entry_query(const struct devenq_entry *entry,
                                        const struct devenq_argument *args,
                                        cl_kernel_work_group_info param);

/* What clGetKernelSubGroupInfo says, or no answer for CL_INVALID_VALUE. `room_B` is the size
 * of the application's result, from which one query takes its number of dimensions.
 */
struct devenq_answer devenq_sub_group_query(const struct devenq_entry *entry,
                                            cl_kernel_sub_group_info param, const void *input,
                                            size_t input_B, size_t room_B);

struct devenq_launch_info {
   struct devenq_entry *entry;
   const struct devenq_argument *args;
   struct devenq_device_queue *default_queue; /* or NULL */

   /* The context's heap or NULL, and the pointers that the kernel has been given or told of. */
   struct devenq_svm *svm;
   const void *const *svm_pointers;
   unsigned num_svm_pointers;

   /* As the application gave them, unchecked. */
   unsigned dims;
   const size_t *offset, *global_size, *local_size;
};

/* Copies the arguments. An empty range gives a marker. */
cl_int devenq_launch(const struct devenq_launch_info *info, struct devenq_command **command);

/* The local size that a launch without one would get. */
cl_int devenq_suggest_local_size(const struct devenq_launch_info *info, size_t *local_size);

/* Running commands. */

enum devenq_enqueue_flags {
   DEVENQ_AFTER_ALL = 1 << 0, /* it waits for all the queue's earlier commands */
   DEVENQ_BARRIER = 1 << 1,   /* all the queue's later commands wait for it */
   DEVENQ_IN_ORDER = DEVENQ_AFTER_ALL | DEVENQ_BARRIER,
   DEVENQ_PROFILED = 1 << 2,
};

/* A command fails without running if one in its wait list fails. */
cl_int devenq_enqueue(struct devenq_host_queue *queue, struct devenq_command *command,
                      unsigned flags, struct devenq_command *const *wait_list, unsigned num_waits);

/* A command that belongs to no queue, and that ends when it is told to. */
struct devenq_command *devenq_user_event(void);

/* Returns false if it has ended already. */
bool devenq_user_event_end(struct devenq_command *event, cl_int status);

void devenq_command_release(struct devenq_command *command);
cl_int devenq_command_status(const struct devenq_command *command);

/* Flushes its queue, and returns CL_COMPLETE or an error. */
cl_int devenq_command_wait(struct devenq_command *command);

/* `name` is a CL_PROFILING_COMMAND_*. Returns false if that time is not known. */
bool devenq_command_time(const struct devenq_command *command, cl_profiling_info name,
                         cl_ulong *ns);

/* Calls `call` once, with `status` when the command gets that far, or else with its error. If
 * that has happened, the call is made now. It never holds up a queue. Returns false if memory
 * is short.
 */
bool devenq_command_on_status(struct devenq_command *command, cl_int status,
                              void (*call)(void *data, cl_int status), void *data);

#ifdef __cplusplus
}
#endif
