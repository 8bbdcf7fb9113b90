/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* Says where a job was when it broke a rule or hung. */

#include "sid.h"
#include "sid_tables.h"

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
describe_packet(const struct sim_engine *engine)
{
   const uint32_t header = engine->cp.packet[0];

   if (engine->cp.packet_va) {
      sim_log("  in the packet at 0x%" PRIx64 ": 0x%08x %s", engine->cp.packet_va, header,
              PKT_TYPE_G(header) == 3 ? sim_packet_name(PKT3_IT_OPCODE_G(header)) : "");
   }
}

void
sim_report_fault(const struct sim_engine *engine, const char *message)
{
   sim_log("error: %s", message);
   if (engine->shaders.running)
      sim_wave_describe(engine->shaders.running);
   else
      describe_packet(engine);
   sim_log("  on the %s ring of %s, with seed %" PRIu64, engine->graphics ? "graphics" : "compute",
           engine->chip->info->name, sim_options.seed);
}

void
sim_report_timeout(const struct sim_engine *engine)
{
   const uint64_t waves = engine->cores.runnable_waves;

   sim_log("job timeout after %" PRIu64 " ms of GPU time", sim_options.timeout_ns / 1000000);
   describe_packet(engine);
   if (waves)
      sim_wave_describe(&engine->shaders.waves[ffsll(waves) - 1]);
}
