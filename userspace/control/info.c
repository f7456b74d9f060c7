// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdint.h>

#include <util/macros.h>
#include <util/must.h>
#include <core/owner/spread/spread.h>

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

void spread_to_json(const struct ina_spread_info *spread, json_t *flow)
{
	json_t *endpoints = json_object_get(flow, "endpoints");
	size_t count = ina_min(json_array_size(endpoints), INA_ENDPOINTS_MAX);

	put(flow, "differing_ranks", ranks_to_json(spread->differing));
	for (size_t i = 0; i < count; i++) {
		json_t *endpoint = json_array_get(endpoints, i);
		double carried = spread->endpoint[i].carried;
		double expected = spread->endpoint[i].expected;

		put(endpoint, "share",
		    json_real(spread->endpoint[i].share / 1000.0));
		put(endpoint, "overstated",
		    json_boolean(carried && 5 * carried < 3 * expected));
		put(endpoint, "expected",
		    expected ? json_real(expected / INA_CAPACITY_LINK) :
			       json_null());
		put(endpoint, "carried",
		    carried ? json_real(carried / INA_CAPACITY_LINK) :
			      json_null());
	}
}

json_t *text_to_json(const char *text)
{
	json_t *string;
	char *plain;

	if (!text || !*text)
		return json_null();
	string = json_string(text);
	if (string)
		return string;
	plain = must_alloc(1, strlen(text) + 1);
	for (size_t i = 0; text[i]; i++)
		plain[i] = text[i] & 0x80 ? '?' : text[i];
	string = json_string(plain);
	free(plain);
	return string;
}
