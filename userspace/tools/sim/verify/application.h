/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The application on a host: it posts messages and checks every result. */
#ifndef INA_SIM_VERIFY_APPLICATION_H
#define INA_SIM_VERIFY_APPLICATION_H

#include <tools/sim/net/world.h>

/* Lets the application receive, post and close. True if it did something. */
bool sim_work(struct sim *sim, u32 node);
void sim_buffers_free(struct sim_buffers *buffers);

#endif /* INA_SIM_VERIFY_APPLICATION_H */
