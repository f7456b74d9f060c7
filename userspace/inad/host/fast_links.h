/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces on which a flow uses XDP, and how long XDP stays attached there. */
#ifndef INA_INAD_HOST_FAST_LINKS_H
#define INA_INAD_HOST_FAST_LINKS_H

#include "flow.h"

/* The flow's first interface that is on a VLAN, or 0. */
u32 fast_links_vlan(const struct flow *flow);
/*
 * Attaches XDP to @flow's interfaces where it is wanted. Returns false, with the
 * reason in @flow->no_fast_path, if none has it.
 */
bool fast_links_attach(struct flow *flow);
/* Notices that @flow's owner has dropped the fast path, or uses it again. */
void fast_links_review(struct flow *flow);
/* Starts the timer that detaches XDP where it is no longer used. */
void fast_links_start(void);

#endif /* INA_INAD_HOST_FAST_LINKS_H */
