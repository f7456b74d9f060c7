/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces on which a flow uses XDP, and how long XDP stays attached there. */
#ifndef INA_INAD_HOST_FAST_LINKS_H
#define INA_INAD_HOST_FAST_LINKS_H

#include "flow.h"

u32 fast_links_vlan(const struct flow *flow);
bool fast_links_attach(struct flow *flow);
void fast_links_review(struct flow *flow);
void fast_links_start(void);

#endif /* INA_INAD_HOST_FAST_LINKS_H */
