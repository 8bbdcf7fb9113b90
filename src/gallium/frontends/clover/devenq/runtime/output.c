/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The host's side of printf and of traps. */

#include "output.h"

#include "util/u_inlines.h"

#include "amd/devlib/abi/printf.h"

struct output {
   struct devenq_printf_buffer header;
   char records[DEVENQ_PRINTF_BUFFER_B - sizeof(struct devenq_printf_buffer)];
   struct devenq_trap trap;
};

/* The buffer is idle whenever this is called. */
static struct output *
map(struct pipe_context *ctx, struct pipe_resource *buffer, struct pipe_transfer **mapping)
{
   return pipe_buffer_map(ctx, buffer, PIPE_MAP_READ_WRITE | PIPE_MAP_UNSYNCHRONIZED, mapping);
}

static void
empty(struct output *output)
{
   output->header = (struct devenq_printf_buffer){sizeof(output->header), DEVENQ_PRINTF_BUFFER_B};
   output->trap = (struct devenq_trap){0};
}

struct pipe_resource *
devenq_output_create(struct pipe_context *ctx)
{
   struct pipe_resource *buffer =
      pipe_buffer_create(ctx->screen, PIPE_BIND_GLOBAL, PIPE_USAGE_STAGING, sizeof(struct output));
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
      MIN2(output->header.used_B, DEVENQ_PRINTF_BUFFER_B) - sizeof(output->header);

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
                   const struct devenq_entry *entry)
{
   struct pipe_transfer *mapping;
   struct output *output = map(queue->ctx, buffer, &mapping);
   if (!output)
      return false;

   const uint32_t line_plus_1 = output->trap.line_plus_1;
   if (output->header.used_B > sizeof(output->header))
      print(output, entry->code->program);
   empty(output);
   pipe_buffer_unmap(queue->ctx, mapping);

   if (line_plus_1 > 1) {
      devenq_notify(queue, "Kernel '%s' failed: a work-item trapped at line %u",
                    entry->kernel->name, line_plus_1 - 1);
   } else if (line_plus_1) {
      devenq_notify(queue, "Kernel '%s' failed: a work-item trapped", entry->kernel->name);
   }
   return line_plus_1;
}
