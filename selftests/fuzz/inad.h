/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * inad on mock sockets, as host agent and switch at 10.0.0.1 and fd00::1. It is
 * its own endpoint, 10.0.0.2 is another, and 10.0.0.9 is its parent.
 */
#ifndef INA_FUZZ_INAD_H
#define INA_FUZZ_INAD_H

#include <control/config/config.h>

#include "sockets.h"

#define INAD_CALLS 4

/* A connection, and all that inad has sent on it. */
struct call {
	int fd;
	u32 uid;
	size_t size;
	u8 heard[1 << 16];
};

/* 10.0.0.@number, or from 128 on fd00::@number - 128. */
struct ina_addr inad_addr(u8 number, u16 port);
/* Hangs up what @call was, and connects it to a listener of mock_bound(). */
void inad_call(struct call *call, int listener, u32 uid);
/* Writes, then lets inad do all that it can. */
void inad_tell(int fd, const struct mock_message *mock_message);
void inad_run_until_idle(void);
struct call *inad_take_call(struct input *input);

/* Steps. */
void inad_hang_up(struct input *input);
void inad_pass_time(struct input *input);
void inad_open_flow(struct input *input);
/* inad_joins.c */
void inad_join(struct input *input);
void inad_pass_joins(struct input *input);
void inad_forge_join(struct input *input);
void inad_send_packet(struct input *input);
void inad_hear_join(const struct mock_message *mock_message);
void inad_forget_joins(void);

/* Afterwards all peers go, and inad must let go of all that it held for them. */
void inad_run(struct input *input, const struct step *steps);

#endif /* INA_FUZZ_INAD_H */
