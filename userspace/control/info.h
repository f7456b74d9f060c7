/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's state as JSON, for inad and the operator's commands. */
#ifndef INA_CONTROL_INFO_H
#define INA_CONTROL_INFO_H

#include <jansson.h>
#include <linux/ina_wire.h>

json_t *info_to_json(const struct ina_info *info);
json_t *counters_to_json(const struct ina_counters *counters);
json_t *ranks_to_json(struct ina_ranks ranks);
/* Adds to @flow, and to each of its "endpoints". */
void spread_to_json(const struct ina_spread_info *spread, json_t *flow);

json_t *text_to_json(const char *text);

#endif /* INA_CONTROL_INFO_H */
