/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* A tree is one host launch and all its descendants. Its parts are kept apart by who writes them.
 */

#pragma once

#include "claims.h"
#include "setup.h"
#include "state.h"

/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): the alignment is on purpose. */
struct devenq_tree {
   struct devenq_setup setup;

   /* Each of these two starts a cache line, as every wave that enqueues reads the offer and makes
    * an atomic addition to the claims.
    */
   struct devenq_offer offer __attribute__((aligned(128)));
   struct devenq_state state;
   struct devenq_claims claims __attribute__((aligned(128)));
};

/* The two things that an enqueue touches besides its wrap. The scheduler works on a copy of them
 * in local memory, and so do the children that run in place.
 */
struct devenq_board {
   struct devenq_offer offer;
   struct devenq_counters counters;
};
