/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Grouping the hosts into racks, pods and so on. */
#ifndef INA_PLAN_PLACE_STATE_DOMAINS_H
#define INA_PLAN_PLACE_STATE_DOMAINS_H

#include "state.h"

/* Sorts the hosts, and fills in the tiers and domains of @placer. */
void place_find_domains(struct placer *placer);

#endif /* INA_PLAN_PLACE_STATE_DOMAINS_H */
