/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_FUZZ_AGENT_H
#define INA_FUZZ_AGENT_H

#include "sockets.h"

/* libina's engine asks inad, which is the input, and then takes its orders. */
void agent_run(struct input *input);
/* Writes inad's next message to @fd, or hangs up. */
void agent_say(struct input *input, int fd);

#endif /* INA_FUZZ_AGENT_H */
