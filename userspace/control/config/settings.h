/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The values of inad.conf, and the config in force. */
#ifndef INA_CONTROL_CONFIG_SETTINGS_H
#define INA_CONTROL_CONFIG_SETTINGS_H

#include <limits.h>
#include <net/if.h>

#include <core/tunables.h>
#include <linux/ina_wire.h>
#include <util/net/lookup.h>

#include "util/net/address.h"
#include "control/key.h"
#include "rules.h"

#define CONFIG_PATH "/etc/ina/inad.conf"
#define CONFIG_ERROR_BYTES (PATH_MAX + INA_ERROR_BYTES + 16)
#define CONFIG_INTERFACES_MAX 128
/* Of each IP version. The endpoint itself takes one more level of groups. */
#define CONFIG_ABOVE_MAX (INA_GROUP_LEVELS - 1)
#define CONFIG_WORKERS_MAX 64
#define CONFIG_SOCKET_BYTES 108

enum switch_mode {
	MODE_AUTO,
	MODE_XDP,
	MODE_USER
};
extern const char *const switch_mode_names[];

enum fast_path_mode {
	FAST_PATH_AUTO,
	FAST_PATH_ON,
	FAST_PATH_OFF,
	FAST_PATH_GENERIC /* as on, with generic XDP where there is no native */
};
extern const char *const fast_path_names[];

struct interface_names {
	u32 count;
	char name[CONFIG_INTERFACES_MAX][IF_NAMESIZE];
};

struct config {
	bool user; /* inad --user: there is no file, and @key is the user's */
	char key_file[PATH_MAX];
	u8 key[KEY_BYTES]; /* the hash of that file */
	char socket[CONFIG_SOCKET_BYTES];
	char state_dir[PATH_MAX];
	struct port_range {
		u32 first, last;
	} ports;
	struct ina_addr metrics; /* port 0: none */
	u32 user_connections;
	struct {
		bool on;
		u32 fast_path; /* enum fast_path_mode */
		u32 endpoints; /* sorted by address; see host/names.h */
		struct config_endpoint {
			struct ina_addr addr; /* with the switch port */
			u32 capacity;
			bool named; /* it was resolved from a name */
		} endpoint[INA_ENDPOINTS_MAX];
		u32 names; /* sorted, and in lower case */
		struct config_name {
			char text[INA_HOSTNAME_BYTES];
			u32 capacity; /* of each of its addresses */
		} name[INA_ENDPOINTS_MAX];
		u32 lookup_seconds;
		u32 aboves; /* the nearest first */
		struct ina_addr above[2 * CONFIG_ABOVE_MAX];
		struct interface_names interfaces;
		u32 user_flows, user_memory_mib;
	} host;
	struct {
		bool on;
		u32 mode; /* enum switch_mode */
		u32 slots;
		u32 workers; /* 0: by link speeds and idle CPUs */
		u32 worker_memory_mib;
		u32 peer_leases, user_jobs;
		u32 dscp;
		u32 ps_per_byte; /* from aggregate_gbps; 0: no limit */
		struct ina_addr parent; /* with the switch port; 0: none */
		struct interface_names interfaces;
	} sw;
	struct rules rules;
};

/* The config in force. */
extern struct config config;
/* The file that inad reads it from. */
extern const char *config_path;

/**
 * config_add_endpoint() - add an endpoint to a config
 * @to: needs config_order_endpoints() afterwards
 * @new: is copied
 *
 * Return: 0, -EEXIST if @to has that address already, or -E2BIG.
 */
int config_add_endpoint(struct config *to, const struct config_endpoint *new);

/**
 * config_order_endpoints() - sort the endpoints, and give them the switch port
 * @of: the config to change
 */
void config_order_endpoints(struct config *of);

/**
 * config_switch_at() - find an endpoint or the parent in the config in force
 * @ip: its port is ignored
 *
 * Return: its address with the switch port, or NULL.
 */
const struct ina_addr *config_switch_at(const struct ina_addr *ip);

/**
 * config_port() - a configured UDP port, in host order
 * @which: the port's purpose, such as INA_PORT_JOIN
 */
static inline u16 config_port(u32 which)
{
	return config.ports.first + which;
}

#endif /* INA_CONTROL_CONFIG_SETTINGS_H */
