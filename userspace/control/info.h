/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's state as JSON, for inad and the operator's commands. */
#ifndef INA_CONTROL_INFO_H
#define INA_CONTROL_INFO_H

#include <jansson.h>
#include <linux/ina.h>

json_t *info_to_json(const struct ina_info *info);
json_t *counters_to_json(const struct ina_counters *counters);
json_t *ranks_to_json(struct ina_ranks ranks);

#endif /* INA_CONTROL_INFO_H */
