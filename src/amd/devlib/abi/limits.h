/*
 * Copyright 2026 The mesa-devenq authors
 * SPDX-License-Identifier: MIT
 */

/* The limits that docs/usage.md states. */

#pragma once

/* Every kernel is built for groups of the first size. It can have larger ones, up to the
 * second, if it leaves them enough registers.
 */
#define DEVENQ_BASE_GROUP_SIZE 256
#define DEVENQ_MAX_GROUP_SIZE  1024

#define DEVENQ_MAX_QUEUES     16
#define DEVENQ_MAX_QUEUE_B    (64 << 20)
#define DEVENQ_COMMAND_B      128   /* a queue holds one command for each of these */
#define DEVENQ_MAX_EVENTS     16384 /* that a root can make */
#define DEVENQ_MAX_WAITS      64
#define DEVENQ_MAX_BLOCKS     512
#define DEVENQ_MAX_CAPTURES_B 2048
#define DEVENQ_MAX_LOCAL_ARGS 10
#define DEVENQ_MAX_LOCAL_B    65536
#define DEVENQ_MAX_GROUPS     0x7fffffff /* of one child */

/* The buffer of program-scope variables is aligned to this, so no variable can ask for more. */
#define DEVENQ_GLOBALS_ALIGN 4096
