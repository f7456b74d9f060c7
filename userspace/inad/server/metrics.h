/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* inad's metrics in the Prometheus text format. */
#ifndef INA_INAD_SERVER_METRICS_H
#define INA_INAD_SERVER_METRICS_H

#include <stdio.h>

/* Uses the flows' counters from the last poll (inad/host/info_poll.h). */
void metrics_write(FILE *out);

#endif /* INA_INAD_SERVER_METRICS_H */
