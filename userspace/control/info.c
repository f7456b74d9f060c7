// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdint.h>

#include <common/macros.h>
#include <core/ranks.h>

#include "info.h"

#define put(object, key, value) json_object_set_new(object, key, value)
#define PUT_COUNTER(name, text) \
	put(object, #name, json_integer(counters->name & INT64_MAX));

json_t *ranks_to_json(struct ina_ranks ranks)
{
	json_t *list = json_array();

	while (!ina_ranks_empty(&ranks))
		json_array_append_new(list,
				      json_integer(ina_ranks_pop(&ranks)));
	return list;
}

json_t *counters_to_json(const struct ina_counters *counters)
{
	json_t *object = json_object();

	INA_COUNTERS(PUT_COUNTER)
	return object;
}

json_t *info_to_json(const struct ina_info *info)
{
	static const char *const states[] = {
		"new", "connecting", "open", "closing", "closed", "failed"
	};
	json_t *report = json_object();

#define PUT_FIELD(name) put(report, #name, json_integer(info->name))
	put(report, "state",
	    info->state < ARRAY_SIZE(states) ?
		    json_string(states[info->state]) :
		    json_null());
	PUT_FIELD(ring_bytes);
	PUT_FIELD(payload_bytes);
	PUT_FIELD(window_bound);
	PUT_FIELD(link_window);
	PUT_FIELD(aggregator_window);
	PUT_FIELD(in_flight);
	PUT_FIELD(rtt_us);
	PUT_FIELD(rto_us);
	put(report, "awaited", ranks_to_json(info->awaited));
	put(report, "counters", counters_to_json(&info->counters));
	return report;
}
