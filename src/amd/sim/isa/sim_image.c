/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The image instructions. src[0] is the image's descriptor and src[1] the sampler's.
 *
 * An image has one level, so a level that comes after the coordinates is not read.
 */

#include "util/half_float.h"

#include "sim_texture.h"

/* Before GFX10 only the descriptor says how many coordinates there are, so only now can their
 * registers be checked.
 */
static void
check_coordinates(const struct sim_wave *wave, const struct sim_inst *inst,
                  const struct sim_texture *texture)
{
   const struct sim_typed_access *typed = &inst->typed;
   const unsigned count = texture->num_axes + texture->has_layers;
   const struct sim_inst address = {
      .registers = {{typed->address[0], typed->has_half_address ? (count + 1) / 2 : count, true}},
      .num_registers = 1,
   };

   if (wave->gfx_level < GFX10)
      sim_check_registers(wave, &address);
   if (wave->gfx_level >= GFX10 ? typed->type != texture->type
                                : texture->has_layers && !typed->has_layers)
      sim_fault("the instruction is not for an image of type %u", texture->type);
}

/* Returns the bits of the coordinate along an axis, which are 0 if the image has none. */
static uint32_t
read_coordinate(const struct sim_wave *wave, const struct sim_typed_access *typed,
                const struct sim_texture *texture, unsigned axis, unsigned lane)
{
   const unsigned n = MIN2(axis, texture->num_axes);

   if (axis >= texture->num_axes && !(axis == 2 && texture->has_layers))
      return 0;
   if (typed->has_half_address)
      return wave->vgprs[typed->address[n / 2]][lane] >> n % 2 * 16 & UINT16_MAX;
   return wave->vgprs[typed->address[n]][lane];
}

/* Outside the image a load gets zeros and a store does nothing, on which RADV's
 * robustImageAccess2 rests.
 */
static void
execute_load_or_store(struct sim_wave *wave, const struct sim_inst *inst)
{
   const struct sim_texture texture = sim_read_texture(wave, &wave->sgprs[inst->src[0].reg]);
   uint64_t va[SIM_MAX_LANES], inside = 0;

   check_coordinates(wave, inst, &texture);
   sim_foreach_lane (lane, sim_exec(wave)) {
      int position[3];

      for (unsigned axis = 0; axis < 3; axis++)
         position[axis] = read_coordinate(wave, &inst->typed, &texture, axis, lane);
      inside |= (uint64_t)sim_texel_address(&texture, position, &va[lane]) << lane;
   }

   sim_move_texels(wave, &inst->typed, &texture.format, inside, va);
   sim_issue(wave, sim_vector_queue(wave, &inst->access), sim_exec(wave));
}

static void
execute_sample(struct sim_wave *wave, const struct sim_inst *inst)
{
   const struct sim_texture texture = sim_read_texture(wave, &wave->sgprs[inst->src[0].reg]);
   union sim_color colors[SIM_MAX_LANES] = {0};
   float coordinates[SIM_MAX_LANES][3];

   check_coordinates(wave, inst, &texture);
   sim_foreach_lane (lane, sim_exec(wave)) {
      for (unsigned axis = 0; axis < 3; axis++) {
         const uint32_t bits = read_coordinate(wave, &inst->typed, &texture, axis, lane);
         coordinates[lane][axis] =
            inst->typed.has_half_address ? _mesa_half_to_float(bits) : uif(bits);
      }
   }

   sim_sample(wave, &inst->access, &texture, &wave->sgprs[inst->src[1].reg], coordinates, colors);
   sim_return_texels(wave, &inst->typed, &texture.format, colors);
   sim_issue(wave, wave->gfx_level >= GFX12 ? SIM_QUEUE_SAMPLE : SIM_QUEUE_VECTOR, sim_exec(wave));
}

/* Returns 0 for a type that is not simulated. */
static unsigned
parse_type(const char *name)
{
   static const char *const names[] = {
      [V_008F1C_SQ_RSRC_IMG_1D] = "SQ_RSRC_IMG_1D",
      [V_008F1C_SQ_RSRC_IMG_2D] = "SQ_RSRC_IMG_2D",
      [V_008F1C_SQ_RSRC_IMG_3D] = "SQ_RSRC_IMG_3D",
      [V_008F1C_SQ_RSRC_IMG_1D_ARRAY] = "SQ_RSRC_IMG_1D_ARRAY",
      [V_008F1C_SQ_RSRC_IMG_2D_ARRAY] = "SQ_RSRC_IMG_2D_ARRAY",
   };

   for (unsigned type = 0; name && type < ARRAY_SIZE(names); type++) {
      if (names[type] && !strcmp(name, names[type]))
         return type;
   }
   return 0;
}

bool
sim_bind_image(struct sim_asm *line, struct sim_inst *inst)
{
   const bool samples = sim_asm_is(line, "image_sample_lz image_sample_l");
   const bool stores = sim_asm_is(line, "image_store image_store_mip");
   struct sim_typed_access *typed = &inst->typed;

   if (!samples && !stores && !sim_asm_is(line, "image_load image_load_mip"))
      return false;

   typed->access.kind = stores ? SIM_STORE : SIM_LOAD;
   typed->access.dst = line->operands[0].reg;
   sim_bind_cache_policy(line, &typed->access);
   typed->components = sim_asm_number(line, "dmask", 0);
   typed->type = parse_type(sim_asm_modifier(line, "dim"));
   typed->has_layers = sim_asm_modifier(line, "da");
   typed->has_half_address = sim_asm_modifier(line, "a16");
   typed->has_half_data = sim_asm_modifier(line, "d16");
   if (!samples)
      sim_asm_modifier(line, "unorm");

   /* The address is one run of VGPRs, or from GFX10 a list of single ones. */
   const unsigned descriptor = line->num_operands - 1 - samples;
   for (unsigned i = 0; i < ARRAY_SIZE(typed->address); i++) {
      const unsigned operand = MIN2(1 + i, descriptor - 1);
      typed->address[i] = line->operands[operand].reg + 1 + i - operand;
   }
   inst->src[0] = sim_asm_source(line, descriptor, SIM_U32);
   inst->src[1] = sim_asm_source(line, line->num_operands - 1, SIM_U32);

   /* GFX11.5 may serve a point sample as a load, and a shader cannot tell when it will (ACO's
    * get_vmem_type; LLVM's hasPointSampleAccel).
    */
   if (samples)
      inst->return_path = line->gfx_level == GFX11_5 ? SIM_RETURN_EITHER : SIM_RETURN_SAMPLER;

   inst->execute = samples ? execute_sample : execute_load_or_store;
   return typed->components && (typed->type || line->gfx_level < GFX10);
}
