/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An owner's periodic work, and the payloads of the control packets it causes. */
#ifndef INA_CORE_OWNER_PERIODIC_H
#define INA_CORE_OWNER_PERIODIC_H

#include "block.h"
#include "fast_test.h"
#include "groups.h"
#include <core/owner/spread/search.h>
#include "tick.h"

/* Runs all timers of a started flow, and sets host->timer_at to the next. */
void ina_host_tick(struct ina_host *host, u64 now);

/* Writes the payload of the control packet @out. */
void ina_host_fill_control(struct ina_host *host, const struct ina_out *out,
			   struct ina_packet *packet);

#endif /* INA_CORE_OWNER_PERIODIC_H */
