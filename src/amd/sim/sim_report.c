/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* What the simulator says when a job breaks a rule or hangs. */

#include <stdarg.h>
#include <stdio.h>

#include "sid.h"
#include "sid_tables.h"

#include "sim_decode.h"
#include "sim_engine.h"

const char *
sim_packet_name(unsigned opcode)
{
   for (unsigned i = 0; i < ARRAY_SIZE(packet3_table); i++) {
      if (packet3_table[i].op == opcode)
         return sid_strings + packet3_table[i].name_offset;
   }
   return "unnamed";
}

static void
describe_wave(const struct sim_wave *wave)
{
   const struct sim_dispatch *dispatch = wave->group->dispatch;

   if (wave->inst)
      sim_log("  at 0x%" PRIx64 ": %s", wave->inst_va, wave->inst->text);
   sim_log("  in wave %u of group (%u, %u, %u), with exec 0x%" PRIx64, wave->index_in_group,
           wave->group->id[0], wave->group->id[1], wave->group->id[2], sim_exec(wave));
   sim_log("  of the shader at 0x%" PRIx64 ", dispatched by the packet at 0x%" PRIx64,
           dispatch->code_va, dispatch->packet_va);

   char names[SIM_MAX_USER_SGPRS * 4 + 1] = "";
   u_foreach_bit (i, dispatch->unset_user_sgprs)
      snprintf(names + strlen(names), sizeof(names) - strlen(names), " s%u", i);
   if (names[0])
      sim_log("  whose user SGPRs%s were never set, and began as 0x%x", names, SIM_POISON);
}

static void
describe_packet(const struct sim_engine *engine)
{
   const uint32_t header = engine->cp.packet[0];

   if (engine->cp.packet_va) {
      sim_log("  in the packet at 0x%" PRIx64 ": 0x%08x %s", engine->cp.packet_va, header,
              PKT_TYPE_G(header) == 3 ? sim_packet_name(PKT3_IT_OPCODE_G(header)) : "");
   }
}

void
sim_fault(struct sim_engine *engine, const char *format, ...)
{
   char message[512];
   va_list args;
   va_start(args, format);
   vsnprintf(message, sizeof(message), format, args);
   va_end(args);

   sim_log("error: %s", message);
   if (engine->wave)
      describe_wave(engine->wave);
   else
      describe_packet(engine);
   sim_log("  on the %s ring, with seed %" PRIu64, engine->graphics ? "graphics" : "compute",
           sim.options.seed);
   abort();
}

void
sim_report_timeout(struct sim_engine *engine)
{
   const uint64_t waves = engine->cores.runnable_waves;

   sim_log("job timeout after %" PRIu64 " ms of GPU time; resetting the context",
           sim.options.timeout_ns / 1000000);
   describe_packet(engine);
   if (waves)
      describe_wave(&engine->cores.waves[ffsll(waves) - 1]);
}

/* A job has no way to fail for want of host memory. */
void *
sim_check_alloc(void *allocation)
{
   if (!allocation) {
      sim_log("error: out of host memory");
      abort();
   }
   return allocation;
}
