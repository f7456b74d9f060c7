// SPDX-License-Identifier: GPL-2.0
/* The tunables by number, for sysfs, netlink and socket options alike. */
#include "settings.h"

#define INA_TUNABLE_ROW(name, value, least, most, text) { #name, least, most },
const struct ina_tunable ina_tunable[] = { INA_TUNABLES(INA_TUNABLE_ROW) };

struct ina_tunables ina_defaults = INA_TUNABLES_DEFAULT;

static_assert(sizeof(struct ina_tunables) == INA_TUNABLE_COUNT * sizeof(u32));
static_assert(INA_TUNABLE_COUNT <= BITS_PER_LONG);

u32 *ina_tunable_in(struct ina_tunables *tune, unsigned int index)
{
	return (u32 *)tune + index;
}

bool ina_tunable_allows(unsigned int index, u32 value)
{
	return value >= ina_tunable[index].least &&
	       value <= ina_tunable[index].most;
}

bool ina_tunables_consistent(const struct ina_tunables *tune)
{
	return ina_ports_valid(tune) && tune->window_min <= tune->window_max;
}

void ina_settings_tune(const struct ina_settings *settings,
		       struct ina_tunables *tune)
{
	struct ina_tunables given = settings->tune;
	unsigned int i;

	for_each_set_bit(i, &settings->tuned, INA_TUNABLE_COUNT)
		*ina_tunable_in(tune, i) = *ina_tunable_in(&given, i);
}

bool ina_settings_consistent(const struct ina_settings *settings,
			     const struct ina_tunables *tune)
{
	struct ina_tunables changed = *tune;

	ina_settings_tune(settings, &changed);
	return ina_tunables_consistent(&changed);
}
