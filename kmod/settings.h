/* SPDX-License-Identifier: GPL-2.0 */
/* The tunables by number, and what an administrator can set in a flow or a job. */
#ifndef INA_KMOD_SETTINGS_H
#define INA_KMOD_SETTINGS_H

#include <linux/ina_netlink.h>
#include <linux/ina_wire.h>

#include <core/tunables.h>

#define INA_TUNABLE_INDEX(name, value, least, most, text) INA_TUNABLE_##name,
enum {
	INA_TUNABLES(INA_TUNABLE_INDEX) INA_TUNABLE_COUNT
};

struct ina_tunable {
	const char *name;
	u32 least, most;
};

struct ina_routes {
	bool given;
	u32 endpoints;
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	bool by_capacity; /* else by @route */
	bool by_reducer; /* @route is not by column */
	u32 origin; /* enum ina_origin */
	u32 capacity[INA_ENDPOINTS_MAX];
	u8 route[INA_COLUMNS_MAX];
	u8 back[INA_RANKS_MAX];
};

struct ina_reducers {
	bool given;
	u8 of[INA_COLUMNS_MAX];
};

/* What an administrator changes in a flow or a job. */
struct ina_settings {
	struct ina_routes routes;
	struct ina_reducers reducers;
	/* Only for a flow. They point into the request, or are NULL. */
	const struct ina_labels *labels;
	const struct ina_layout *groups; /* go with @routes */
	unsigned long tuned; /* a bit for each member of @tune that is given */
	struct ina_tunables tune;
};

/* The attributes of a tenancy nest, by type. */
struct ina_tenancy_attrs {
	unsigned long given;
	u32 value[INA_A_TENANCY_MAX + 1];
};

extern const struct ina_tunable ina_tunable[INA_TUNABLE_COUNT];
/* For new sockets. Under ina_mutex. */
extern struct ina_tunables ina_defaults;

/**
 * ina_tunable_in() - find a tunable by its number
 * @tune: a set of tunables
 * @index: below INA_TUNABLE_COUNT
 *
 * Return: that member of @tune.
 */
u32 *ina_tunable_in(struct ina_tunables *tune, unsigned int index);

/**
 * ina_tunable_allows() - check a value against a tunable's range
 * @index: below INA_TUNABLE_COUNT
 * @value: the new value
 *
 * Return: true if it is in range.
 */
bool ina_tunable_allows(unsigned int index, u32 value);

/* Whether the port range and the window bounds in @tune are consistent. */
bool ina_tunables_consistent(const struct ina_tunables *tune);

/**
 * ina_settings_tune() - apply the tunables that a request gives
 * @settings: the request
 * @tune: its other members stay as they are
 */
void ina_settings_tune(const struct ina_settings *settings,
		       struct ina_tunables *tune);

/**
 * ina_settings_consistent() - check a request's tunables against the present ones
 * @settings: the request
 * @tune: the present tunables
 *
 * Return: true if they would be consistent after ina_settings_tune().
 */
bool ina_settings_consistent(const struct ina_settings *settings,
			     const struct ina_tunables *tune);

#endif /* INA_KMOD_SETTINGS_H */
