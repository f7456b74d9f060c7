// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The table of inad.conf's keys, and the parser of each. */
#include <ctype.h>

#include <core/owner/spread/spread.h>
#include <core/switch/switch.h>
#include <util/lines.h>

#include "config_keys.h"
#include "util/macros.h"

#define AGGREGATE_MIN 0.0001
#define AGGREGATE_MAX 8000.0
#define BLANKS " \t"

static int parse_version(struct reader *reader, const struct key *key,
			 char *value)
{
	u32 version;

	if (!ina_parse_number(key->name, value, CONFIG_VERSION, CONFIG_VERSION,
			      &version, reader->error))
		return 0;
	return bad(reader, "version is \"%.64s\"; this inad reads version %d",
		   value, CONFIG_VERSION);
}

static int parse_number(struct reader *reader, const struct key *key,
			char *value)
{
	return ina_parse_number(key->name, value, key->least, key->most,
				key_field(reader->config, key), reader->error);
}

static int parse_path(struct reader *reader, const struct key *key, char *value)
{
	if (strlen(value) >= key->size)
		return bad(reader, "%s is longer than %zu bytes", key->name,
			   key->size - 1);
	strncpy(key_field(reader->config, key), value, key->size);
	return 0;
}

static int parse_key_file(struct reader *reader, const struct key *key,
			  char *value)
{
	return parse_path(reader, key, value) ?:
		       cluster_key_read(key->name, value, reader->config->key,
					reader->error);
}

static int parse_aggregate(struct reader *reader, const struct key *key,
			   char *value)
{
	char *end;
	double gbps = strtod(value, &end);

	if (*end || !(gbps >= AGGREGATE_MIN && gbps <= AGGREGATE_MAX))
		return bad(reader, "%s is \"%.64s\"; give Gbit/s from %g to %g",
			   key->name, value, AGGREGATE_MIN, AGGREGATE_MAX);
	reader->config->sw.ps_per_byte = 8000 / gbps;
	return 0;
}

static int parse_ports(struct reader *reader, const struct key *key,
		       char *value)
{
	struct port_range *ports = &reader->config->ports;
	char *last = strchr(value, '-');

	if (!last)
		return bad(reader, "ports is \"%.64s\"; give FIRST-LAST",
			   value);
	*last++ = '\0';
	if (ina_parse_number("the first port", value, 1024, 65535,
			     &ports->first, reader->error) ||
	    ina_parse_number("the last port", last, 1024, 65535, &ports->last,
			     reader->error))
		return -EINVAL;
	if (ports->last + 1 < ports->first + INA_PORTS_LEAST)
		return bad(reader, "give a range of at least %d ports",
			   INA_PORTS_LEAST);
	return 0;
}

static int parse_metrics(struct reader *reader, const struct key *key,
			 char *value)
{
	char *colon = strrchr(value, ':');
	u32 port;

	if (colon) {
		*colon = '\0';
		if (*value == '[' && colon[-1] == ']') {
			colon[-1] = '\0';
			value++;
		} else if (strchr(value, ':')) {
			colon = NULL;
		}
	}
	if (!colon || !ina_ip_parse(value, &reader->config->metrics))
		return bad(
			reader,
			"give metrics as ADDRESS:PORT, like 127.0.0.1:9623 or [::1]:9623");
	if (ina_parse_number("the port", colon + 1, 1, 65535, &port,
			     reader->error))
		return -EINVAL;
	reader->config->metrics.port = htons(port);
	return 0;
}

static int parse_ip(struct reader *reader, const struct key *key,
		    const char *text, struct ina_addr *addr)
{
	if (!ina_ip_parse(text, addr))
		return bad(
			reader,
			"%s is \"%.64s\"; give an IPv4 or IPv6 address, with no name or port",
			key->name, text);
	if (!ina_ip_is_unicast(addr))
		return bad(
			reader,
			"%s is %s; give a unicast address that is not link-local",
			key->name, text);
	return 0;
}

static int parse_parent(struct reader *reader, const struct key *key,
			char *value)
{
	return parse_ip(reader, key, value, &reader->config->sw.parent);
}

static int parse_capacity(struct reader *reader, char *text, u32 *capacity)
{
	char *number = strchr(text, '='), *end;
	double links;

	if (number)
		*number++ = '\0';
	if (!number || strcasecmp(ina_trim(text), "capacity"))
		return bad(
			reader,
			"\"%.64s\" follows the address; only capacity=X may, and each endpoint has its own line",
			text);
	number = ina_trim(number);
	links = strtod(number, &end);
	if (*end || number[strspn(number, "0123456789.")] || links < 0.001 ||
	    links > INA_RANKS_MAX)
		return bad(
			reader,
			"capacity is \"%.64s\"; give host links from 0.001 to %d, like 1 or 2.5",
			number, INA_RANKS_MAX);
	*capacity = ((u32)(2 * links * INA_CAPACITY_LINK) + 1) / 2;
	return 0;
}

static int add_name(struct reader *reader, char *text, u32 capacity)
{
	struct config *out = reader->config;

	if (!ina_lookup_name_valid(text))
		return bad(
			reader,
			"endpoint is \"%.64s\"; give a host name or an IPv4 or IPv6 address, with no port",
			text);
	for (char *c = text; *c; c++)
		*c = tolower(*c);
	for (u32 i = 0; i < out->host.names; i++)
		if (!strcmp(out->host.name[i].text, text))
			return bad(reader, "endpoint %s is given twice", text);
	strcpy(out->host.name[out->host.names].text, text);
	out->host.name[out->host.names++].capacity = capacity;
	return 0;
}

static int parse_endpoint(struct reader *reader, const struct key *key,
			  char *value)
{
	struct config_endpoint new = { .capacity = INA_CAPACITY_IN_PATH };
	struct config *out = reader->config;
	char *host = strsep(&value, BLANKS);

	if (out->host.endpoints + out->host.names == INA_ENDPOINTS_MAX)
		return bad(reader, "more than %d endpoints", INA_ENDPOINTS_MAX);
	if (value && parse_capacity(reader, value, &new.capacity))
		return -EINVAL;
	if (!ina_ip_parse(host, &new.addr))
		return add_name(reader, host, new.capacity);
	if (parse_ip(reader, key, host, &new.addr))
		return -EINVAL;
	if (config_add_endpoint(out, &new))
		return bad(reader, "endpoint %s is given twice", host);
	return 0;
}

static int parse_above(struct reader *reader, const struct key *key,
		       char *value)
{
	struct config *out = reader->config;
	struct ina_addr new;
	u32 levels = 0;

	if (parse_ip(reader, key, value, &new))
		return -EINVAL;
	for (u32 i = 0; i < out->host.aboves; i++) {
		if (ina_ip_equal(&out->host.above[i], &new))
			return bad(reader, "above %s is given twice", value);
		levels += ina_addr_family(&out->host.above[i]) ==
			  ina_addr_family(&new);
	}
	if (levels == CONFIG_ABOVE_MAX)
		return bad(reader, "more than %d switches above the endpoint",
			   CONFIG_ABOVE_MAX);
	out->host.above[out->host.aboves++] = new;
	return 0;
}

static int parse_interfaces(struct reader *reader, const struct key *key,
			    char *value)
{
	struct interface_names *names = key_field(reader->config, key);
	const char *list = value;
	char name[64];

	while (ina_next_item(&list, name, sizeof(name))) {
		bool plain = strlen(name) < IF_NAMESIZE;

		for (const char *c = name; *c; c++)
			plain &= isgraph((u8)*c) && !strchr("/:\"';", *c);
		if (!plain)
			return bad(reader, "\"%s\" is not an interface's name",
				   name);
		if (names->count == CONFIG_INTERFACES_MAX)
			return bad(reader, "more than %d interfaces",
				   CONFIG_INTERFACES_MAX);
		strcpy(names->name[names->count++], name);
	}
	return 0;
}

/* @names are in the order of their enum, and @all lists them for people. */
static int parse_choice(struct reader *reader, const struct key *key,
			const char *value, const char *const *names,
			const char *all)
{
	for (u32 i = 0; names[i]; i++) {
		if (!strcasecmp(value, names[i])) {
			*(u32 *)key_field(reader->config, key) = i;
			return 0;
		}
	}
	return bad(reader, "%s is \"%.64s\"; give %s", key->name, value, all);
}

static int parse_fast_path(struct reader *reader, const struct key *key,
			   char *value)
{
	return parse_choice(reader, key, value, fast_path_names,
			    "auto, on or off, or generic");
}

static int parse_mode(struct reader *reader, const struct key *key, char *value)
{
	return parse_choice(reader, key, value, switch_mode_names,
			    "auto, xdp or user");
}

#define KEY(section, name, parse, member, kind, least, most)     \
	{ section, name, parse, offsetof(struct config, member), \
	  sizeof(config.member), kind, least, most }

const struct key config_keys[] = {
	[KEY_VERSION] = { TOP, "version", parse_version, .kind = RELOADS },
	[KEY_KEY_FILE] =
		KEY(TOP, "key_file", parse_key_file, key_file, RELOADS, 0, 0),
	[KEY_MODE] = KEY(SWITCH, "mode", parse_mode, sw.mode, FIXED, 0, 0),
	[KEY_ABOVE] =
		KEY(HOST, "above", parse_above, host.above, REPEATS, 0, 0),
	KEY(TOP, "socket", parse_path, socket, FIXED, 0, 0),
	KEY(TOP, "state_dir", parse_path, state_dir, FIXED, 0, 0),
	KEY(TOP, "ports", parse_ports, ports, FIXED, 0, 0),
	KEY(TOP, "metrics", parse_metrics, metrics, FIXED, 0, 0),
	KEY(TOP, "user_connections", parse_number, user_connections, RELOADS, 1,
	    65536),
	KEY(HOST, "endpoint", parse_endpoint, host.endpoint, REPEATS, 0, 0),
	KEY(HOST, "lookup_seconds", parse_number, host.lookup_seconds, RELOADS,
	    1, 3600),
	KEY(HOST, "fast_path", parse_fast_path, host.fast_path, FIXED, 0, 0),
	KEY(HOST, "interfaces", parse_interfaces, host.interfaces, RELOADS, 0,
	    0),
	KEY(HOST, "user_flows", parse_number, host.user_flows, RELOADS, 0,
	    65536),
	KEY(HOST, "user_memory_mib", parse_number, host.user_memory_mib,
	    RELOADS, 0, 1 << 20),
	KEY(SWITCH, "interfaces", parse_interfaces, sw.interfaces, RELOADS, 0,
	    0),
	KEY(SWITCH, "slots", parse_number, sw.slots, FIXED, 1, INA_SLOTS_MAX),
	KEY(SWITCH, "workers", parse_number, sw.workers, FIXED, 1,
	    CONFIG_WORKERS_MAX),
	KEY(SWITCH, "worker_memory_mib", parse_number, sw.worker_memory_mib,
	    FIXED, 8, 65536),
	KEY(SWITCH, "peer_leases", parse_number, sw.peer_leases, RELOADS, 1,
	    65536),
	KEY(SWITCH, "user_jobs", parse_number, sw.user_jobs, RELOADS, 1, 65536),
	KEY(SWITCH, "dscp", parse_number, sw.dscp, FIXED, 0, INA_DSCP_MAX),
	KEY(SWITCH, "parent", parse_parent, sw.parent, RELOADS, 0, 0),
	KEY(SWITCH, "aggregate_gbps", parse_aggregate, sw.ps_per_byte, RELOADS,
	    0, 0),
	{},
};

_Static_assert(ARRAY_SIZE(config_keys) <= CONFIG_KEYS_MAX, "too many keys");
