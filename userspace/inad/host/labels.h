/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The groups that the config puts this host's ranks in. */
#ifndef INA_INAD_HOST_LABELS_H
#define INA_INAD_HOST_LABELS_H

#include "flow.h"

/* Returns a label for each level of switches, the outermost first. */
struct ina_labels flow_labels(const struct flow *flow);

#endif /* INA_INAD_HOST_LABELS_H */
