/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The messages of a run, derived from its seed so that all ranks of a job agree. */
#ifndef INA_SIM_VERIFY_MESSAGES_H
#define INA_SIM_VERIFY_MESSAGES_H

#include <tools/sim/net/world.h>

/* The message that host @node posts as its number @index. */
struct ina_message sim_message(const struct sim *sim, u32 node, u32 index);
/* The seed from which that message's words are made. */
u64 sim_message_seed(const struct sim *sim, u32 node, u32 index);

#endif /* INA_SIM_VERIFY_MESSAGES_H */
