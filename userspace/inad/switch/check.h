/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Checks that the frames which XDP sends reach a neighbour. A driver, or a veth's
 * peer, can drop them all without a word. XDP sends only in reply to a frame:
 *
 *	inad ------ check -----> neighbour's inad
 *	XDP <----- reflect ----- neighbour's inad
 *	XDP ----- reflected ---> neighbour's inad
 *	inad <----- echo ------- neighbour's inad
 *
 * A check counts as missed only if its twin, which inad reflects by a socket, is
 * echoed. So a neighbour that is slow or down fails none.
 */
#ifndef INA_INAD_SWITCH_CHECK_H
#define INA_INAD_SWITCH_CHECK_H

#include "job.h"

/**
 * check_follow() - check the way to a neighbour, after a lease's renewal
 * @lease: it shares the checks with other leases of that neighbour
 *
 * Leases' jobs are told by job_changed() when the outcome changes.
 */
void check_follow(struct lease *lease);
void check_leave(struct lease *lease);
enum check_state check_state(const struct lease *lease);
/* @echo is authentic. */
void check_take_echo(const struct join_message *echo);

#endif /* INA_INAD_SWITCH_CHECK_H */
