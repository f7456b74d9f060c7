/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Checks that the frames which XDP sends reach a neighbour. A driver, or a veth's
 * peer, can drop them all silently. XDP can send only in reply to a frame, so a
 * check has four steps:
 *
 *	inad ------ check -----> neighbour's inad
 *	XDP <----- reflect ----- neighbour's inad
 *	XDP ----- reflected ---> neighbour's inad
 *	inad <----- echo ------- neighbour's inad
 *
 * A check counts as missed only if a copy of it, which inad reflects by a socket, is
 * echoed. So a neighbour that is slow or down does not fail the check.
 */
#ifndef INA_INAD_SWITCH_CHECK_H
#define INA_INAD_SWITCH_CHECK_H

#include "job.h"

/*
 * Starts or keeps checking the path to @lease's holder, after a renewal. Leases of
 * one neighbour share a path. job_changed() is called when the outcome changes.
 */
void check_follow(struct lease *lease);
void check_leave(struct lease *lease);
enum check_state check_state(const struct lease *lease);

/**
 * check_take_echo() - handle the last step of a check
 * @echo: authentic
 */
void check_take_echo(const struct join_message *echo);

#endif /* INA_INAD_SWITCH_CHECK_H */
