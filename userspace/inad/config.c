// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>

#include <core/spread.h>
#include <core/switch.h>
#include <lib/agent_abi.h>
#include <lib/lines.h>
#include <lib/text.h>

#include "config.h"
#include "loop.h"

#define VERSION 1
#define FILE_BYTES_MAX 65536
#define AGGREGATE_MIN 0.0001
#define AGGREGATE_MAX 8000.0
#define BLANKS " \t"

struct config config;
const char *const switch_mode_names[] = { "auto", "xdp", "user" };

enum section {
	TOP,
	HOST,
	SWITCH,
	RULE
};
static const char *const section_names[] = { "the top of the file", "[host]",
					     "[switch]" };

struct reader {
	struct config *config;
	enum section section;
	u32 line;
	char error[INA_ERROR_BYTES];
};

struct key {
	enum section section;
	const char *name;
	int (*parse)(struct reader *reader, const struct key *key, char *value);
	size_t offset, size;
	enum {
		RELOADS,
		FIXED,
		REPEATS
	} kind;
	u32 least, most;
};

#define bad(reader, ...) ina_explain((reader)->error, -EINVAL, __VA_ARGS__)

static void *field(struct config *of, const struct key *key)
{
	return (char *)of + key->offset;
}

static int parse_version(struct reader *reader, const struct key *key,
			 char *value)
{
	u32 version;

	if (!ina_parse_number(key->name, value, VERSION, VERSION, &version,
			      reader->error))
		return 0;
	return bad(reader, "version is \"%.64s\"; this inad reads version %d",
		   value, VERSION);
}

static int parse_number(struct reader *reader, const struct key *key,
			char *value)
{
	return ina_parse_number(key->name, value, key->least, key->most,
				field(reader->config, key), reader->error);
}

static int parse_path(struct reader *reader, const struct key *key, char *value)
{
	if (*value == '"' || *value == '\'')
		return bad(reader, "write %s without quotes", key->name);
	if (strlen(value) >= key->size)
		return bad(reader, "%s is longer than %zu bytes", key->name,
			   key->size - 1);
	strncpy(field(reader->config, key), value, key->size);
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
	if (!colon || !ip_parse(value, &reader->config->metrics))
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
	if (!ip_parse(text, addr))
		return bad(
			reader,
			"%s is \"%.64s\"; give an IPv4 or IPv6 address, with no name or port",
			key->name, text);
	if (!ip_is_unicast(addr))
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

static int parse_endpoint(struct reader *reader, const struct key *key,
			  char *value)
{
	struct config_endpoint new = { .capacity = INA_CAPACITY_IN_PATH };
	struct config *out = reader->config;
	char *address = strsep(&value, BLANKS);

	if (parse_ip(reader, key, address, &new.addr) ||
	    (value && parse_capacity(reader, value, &new.capacity)))
		return -EINVAL;
	for (u32 i = 0; i < out->host.endpoints; i++)
		if (ip_equal(&out->host.endpoint[i].addr, &new.addr))
			return bad(reader, "endpoint %s is given twice",
				   address);
	if (out->host.endpoints == INA_ENDPOINTS_MAX)
		return bad(reader, "more than %d endpoints", INA_ENDPOINTS_MAX);
	out->host.endpoint[out->host.endpoints++] = new;
	return 0;
}

static int parse_interfaces(struct reader *reader, const struct key *key,
			    char *value)
{
	struct interface_names *names = field(reader->config, key);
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

static int parse_fast_path(struct reader *reader, const struct key *key,
			   char *value)
{
	reader->config->host.fast_path = !strcasecmp(value, "on");
	if (reader->config->host.fast_path || !strcasecmp(value, "off"))
		return 0;
	return bad(reader, "fast_path is \"%.64s\"; give on or off", value);
}

static int parse_mode(struct reader *reader, const struct key *key, char *value)
{
	for (u32 mode = 0; mode < ARRAY_SIZE(switch_mode_names); mode++) {
		if (!strcasecmp(value, switch_mode_names[mode])) {
			reader->config->sw.mode = mode;
			return 0;
		}
	}
	return bad(reader, "mode is \"%.64s\"; give auto, xdp or user", value);
}

#define KEY(section, name, parse, member, kind, least, most)     \
	{ section, name, parse, offsetof(struct config, member), \
	  sizeof(config.member), kind, least, most }

enum {
	KEY_VERSION,
	KEY_KEY_FILE,
	KEY_MODE
};
static const struct key keys[] = {
	[KEY_VERSION] = { TOP, "version", parse_version, .kind = RELOADS },
	[KEY_KEY_FILE] =
		KEY(TOP, "key_file", parse_key_file, key_file, RELOADS, 0, 0),
	[KEY_MODE] = KEY(SWITCH, "mode", parse_mode, sw.mode, FIXED, 0, 0),
	KEY(TOP, "socket", parse_path, socket, FIXED, 0, 0),
	KEY(TOP, "state_dir", parse_path, state_dir, FIXED, 0, 0),
	KEY(TOP, "ports", parse_ports, ports, FIXED, 0, 0),
	KEY(TOP, "metrics", parse_metrics, metrics, FIXED, 0, 0),
	KEY(TOP, "user_connections", parse_number, user_connections, RELOADS, 1,
	    65536),
	KEY(HOST, "endpoint", parse_endpoint, host.endpoint, REPEATS, 0, 0),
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
	KEY(SWITCH, "parent", parse_parent, sw.parent, RELOADS, 0, 0),
	KEY(SWITCH, "aggregate_gbps", parse_aggregate, sw.ps_per_byte, RELOADS,
	    0, 0),
};

static int read_rule_heading(struct reader *reader, const char *line)
{
	int error = rules_begin(&reader->config->rules, line, reader->error);

	reader->section = RULE;
	if (error != -ENOENT)
		return error;
	return bad(
		reader,
		"\"%.64s\" is neither [host], [switch], [jobs], [user NAME] nor [user NAME job NUMBER]",
		line);
}

static int read_rule_key(struct reader *reader, const char *name,
			 const char *value)
{
	struct rules *rules = &reader->config->rules;

	return tenancy_read(&rules->rule[rules->count - 1].tenancy, name, value,
			    reader->error);
}

static int read_section(struct reader *reader, const char *line)
{
	bool *on;

	if (!strcasecmp(line, section_names[HOST]))
		reader->section = HOST;
	else if (!strcasecmp(line, section_names[SWITCH]))
		reader->section = SWITCH;
	else
		return read_rule_heading(reader, line);
	on = reader->section == HOST ? &reader->config->host.on :
				       &reader->config->sw.on;
	if (*on)
		return bad(reader, "%s is given twice", line);
	*on = true;
	return 0;
}

static int unknown_key(struct reader *reader, const char *name)
{
	const struct key *key;

	for (key = keys; key < keys + ARRAY_SIZE(keys); key++)
		if (!strcasecmp(name, key->name))
			return bad(reader, "%s belongs under %s", key->name,
				   section_names[key->section]);
	if (tenancy_has_key(name))
		return bad(reader,
			   "%s belongs under [jobs] or a [user NAME] section",
			   name);
	bad(reader, "unknown key \"%.64s\"; %s takes", name,
	    section_names[reader->section]);
	for (key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		size_t used = strlen(reader->error);

		if (key->section == reader->section)
			snprintf(reader->error + used, INA_ERROR_BYTES - used,
				 " %s", key->name);
	}
	return -EINVAL;
}

/* @seen has the line on which each key was given. */
static int read_line(struct reader *reader, char *line, u32 *seen)
{
	char *name, *value;

	if (ina_split_setting(line, &name, &value, reader->error))
		return -EINVAL;
	if (!value)
		return name ? read_section(reader, name) : 0;
	if (reader->section == RULE)
		return read_rule_key(reader, name, value);
	for (u32 i = 0; i < ARRAY_SIZE(keys); i++) {
		if (keys[i].section != reader->section ||
		    strcasecmp(name, keys[i].name))
			continue;
		if (seen[i] && keys[i].kind != REPEATS)
			return bad(reader, "%s was given on line %u", name,
				   seen[i]);
		if (!*value)
			return bad(reader, "%s has no value", name);
		seen[i] = reader->line;
		return keys[i].parse(reader, &keys[i], value);
	}
	return unknown_key(reader, name);
}

static int by_address(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct ina_addr));
}

static int finish(struct reader *reader, const u32 *seen)
{
	struct config *out = reader->config;
	__be16 port = htons(out->ports.first + INA_PORT_SWITCH);

	reader->line = 1;
	if (!seen[KEY_VERSION])
		return bad(reader, "no version; start with \"version = %d\"",
			   VERSION);
	if (!seen[KEY_KEY_FILE])
		return bad(reader, "no key_file; name the cluster key's file");
	if (!out->host.on && !out->sw.on)
		return bad(reader, "nothing to do; add [host] or [switch]");
	reader->line = seen[KEY_MODE];
	if (out->sw.mode == MODE_XDP && !out->sw.interfaces.count)
		return bad(reader,
			   "mode = xdp needs interfaces under [switch]");
	for (u32 i = 0; i < out->host.endpoints; i++)
		out->host.endpoint[i].addr.port = port;
	qsort(out->host.endpoint, out->host.endpoints,
	      sizeof(*out->host.endpoint), by_address);
	if (!ip_is_any(&out->sw.parent))
		out->sw.parent.port = port;
	return 0;
}

static int read_lines(struct reader *reader, struct ina_lines *lines)
{
	u32 seen[ARRAY_SIZE(keys)] = {};

	for (char *line; (line = ina_lines_next(lines));) {
		reader->line = lines->line;
		if (read_line(reader, line, seen))
			return -EINVAL;
	}
	return finish(reader, seen);
}

static void set_defaults(struct config *out)
{
	const struct ina_tunables tune = INA_TUNABLES_DEFAULT;

	*out = (struct config){
		.socket = INA_AGENT_PATH,
		.state_dir = "/sys/fs/bpf/ina",
		.ports = { tune.port_min, tune.port_max },
		.user_connections = 256,
		.host.fast_path = true,
		.host.user_flows = 128,
		.host.user_memory_mib = tune.user_memory_mib,
		.sw.slots = 2048,
	};
}

int config_read(const char *path, struct config *out,
		char error[CONFIG_ERROR_BYTES])
{
	struct reader reader = { .config = out, .line = 1 };
	struct ina_lines lines;
	int err;

	set_defaults(out);
	err = ina_lines_open(&lines, path, FILE_BYTES_MAX, reader.error) ?:
		      read_lines(&reader, &lines);
	ina_lines_close(&lines);
	if (err == -EIO)
		snprintf(error, CONFIG_ERROR_BYTES, "%s", reader.error);
	else if (err)
		snprintf(error, CONFIG_ERROR_BYTES, "%s:%u: %s", path,
			 reader.line, reader.error);
	return err ? -EINVAL : 0;
}

void config_keep_fixed(struct config *fresh, void (*differs)(const char *name))
{
	const struct key *key;

	if (fresh->host.on != config.host.on) {
		differs(section_names[HOST]);
		fresh->host = config.host;
	}
	if (fresh->sw.on != config.sw.on) {
		differs(section_names[SWITCH]);
		fresh->sw = config.sw;
	}
	for (key = keys; key < keys + ARRAY_SIZE(keys); key++) {
		if (key->kind != FIXED ||
		    !memcmp(field(fresh, key), field(&config, key), key->size))
			continue;
		differs(key->name);
		memcpy(field(fresh, key), field(&config, key), key->size);
	}
	for (u32 i = 0; i < fresh->host.endpoints; i++)
		fresh->host.endpoint[i].addr.port =
			htons(config_port(INA_PORT_SWITCH));
	if (fresh->sw.parent.port)
		fresh->sw.parent.port = htons(config_port(INA_PORT_SWITCH));
}
