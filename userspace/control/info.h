/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A flow's state as JSON, for inad and the operator's commands. */
#ifndef INA_CONTROL_INFO_H
#define INA_CONTROL_INFO_H

#include <jansson.h>
#include <linux/ina_wire.h>

/**
 * info_to_json() - describe a flow's state
 * @info: from its owner
 *
 * Return: a new object, which includes the counters.
 */
json_t *info_to_json(const struct ina_info *info);

/**
 * counters_to_json() - describe a flow's or a job's counters
 * @counters: each is cut to 63 bits
 *
 * Return: a new object.
 */
json_t *counters_to_json(const struct ina_counters *counters);

/**
 * ranks_to_json() - list a set of ranks
 * @ranks: the set
 *
 * Return: a new array, in rising order.
 */
json_t *ranks_to_json(struct ina_ranks ranks);

/**
 * spread_to_json() - add how a flow shares its traffic among endpoints
 * @spread: from its owner
 * @flow: the flow's report; each of its "endpoints" is added to as well
 */
void spread_to_json(const struct ina_spread_info *spread, json_t *flow);

/**
 * text_to_json() - make a JSON string of text that may not be UTF-8, such as a path
 * @text: if it is not UTF-8, its non-ASCII bytes become '?'
 *
 * Return: a new string, or JSON null if @text is NULL or empty.
 */
json_t *text_to_json(const char *text);

#endif /* INA_CONTROL_INFO_H */
