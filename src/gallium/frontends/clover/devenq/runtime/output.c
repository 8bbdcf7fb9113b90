/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of printf and of traps. */

#include "output.h"

#include "util/u_debug.h"
#include "util/u_inlines.h"

#include "amd/devlib/abi/printf.h"

#define SIZE_OPTION "DEVENQ_PRINTF_MIB"

DEBUG_GET_ONCE_NUM_OPTION(size_MiB, SIZE_OPTION, 1)

/* The buffer's devenq_trap follows these. */
struct output {
   struct devenq_printf_buffer header;
   char records[];
};

/* Kernels count in 32 bits, and those that find the buffer full go some way beyond its end. */
size_t
devenq_output_size_B(void)
{
   return (size_t)CLAMP(debug_get_option_size_MiB(), 1, 1024) << 20;
}

static struct devenq_trap *
trap_of(struct output *output)
{
   return (struct devenq_trap *)((char *)output + devenq_output_size_B());
}

/* The buffer is idle whenever this is called. */
static struct output *
map(struct pipe_context *ctx, struct pipe_resource *buffer, struct pipe_transfer **mapping)
{
   return pipe_buffer_map(ctx, buffer, PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED, mapping);
}

static void
empty(struct output *output)
{
   output->header = (struct devenq_printf_buffer){sizeof(output->header), devenq_output_size_B()};
   *trap_of(output) = (struct devenq_trap){0};
}

struct pipe_resource *
devenq_output_create(struct pipe_context *ctx)
{
   struct pipe_resource *buffer =
      pipe_buffer_create(ctx->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_STAGING,
                         devenq_output_size_B() + sizeof(struct devenq_trap));
   struct pipe_transfer *mapping;
   struct output *output = buffer ? map(ctx, buffer, &mapping) : NULL;

   if (!output) {
      pipe_resource_reference(&buffer, NULL);
      return NULL;
   }
   empty(output);
   pipe_buffer_unmap(ctx, mapping);
   return buffer;
}

static void
print(struct output *output, const struct devenq_program *program)
{
   const size_t records_B =
      MIN2(output->header.used_B, devenq_output_size_B()) - sizeof(output->header);

   flockfile(stdout);
   u_printf(stdout, output->records, records_B, program->formats, program->num_formats);
   fflush(stdout);
   funlockfile(stdout);

   /* A wave that is killed may have claimed a record and not written it. An old one would then
    * be printed again, also by the next launch that the winsys gives this memory to.
    */
   memset(output->records, 0, records_B);
}

bool
devenq_output_take(struct pipe_resource *buffer, struct devenq_host_queue *queue,
                   const struct devenq_entry *entry, bool *has_overflowed)
{
   struct pipe_transfer *mapping;
   struct output *output = map(queue->ctx, buffer, &mapping);
   if (!output)
      return false;

   const uint32_t line_plus_1 = trap_of(output)->line_plus_1;
   const bool is_first_overflow =
      output->header.used_B > devenq_output_size_B() && !*has_overflowed;

   if (output->header.used_B > sizeof(output->header))
      print(output, entry->code->program);
   empty(output);
   pipe_buffer_unmap(queue->ctx, mapping);

   if (is_first_overflow) {
      *has_overflowed = true;
      devenq_notify(queue,
                    "Kernel '%s' printed more than the %zu MiB that the printf buffer holds, and "
                    "the rest was dropped. Set " SIZE_OPTION " for a larger one.",
                    entry->kernel->name, devenq_output_size_B() >> 20);
   }

   if (line_plus_1 > 1) {
      devenq_notify(queue, "Kernel '%s' failed: a work-item trapped at line %u",
                    entry->kernel->name, line_plus_1 - 1);
   } else if (line_plus_1) {
      devenq_notify(queue, "Kernel '%s' failed: a work-item trapped", entry->kernel->name);
   }
   return line_plus_1;
}
