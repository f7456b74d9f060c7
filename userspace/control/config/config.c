// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reads the sections and lines of inad.conf, and checks the file as a whole. */
#include <control/rank/agent_abi.h>
#include <core/owner/spread/spread.h>
#include <control/rank/endpoints.h>
#include <util/lines.h>

#include "config.h"
#include "config_keys.h"

#define FILE_BYTES_MAX 65536

static const char *const section_names[] = { "the top of the file", "[host]",
					     "[switch]" };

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

	for (key = config_keys; key->name; key++)
		if (!strcasecmp(name, key->name))
			return bad(reader, "%s belongs under %s", key->name,
				   section_names[key->section]);
	if (tenancy_has_key(name))
		return bad(reader,
			   "%s belongs under [jobs] or a [user NAME] section",
			   name);
	bad(reader, "unknown key \"%.64s\"; %s takes", name,
	    section_names[reader->section]);
	for (key = config_keys; key->name; key++) {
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
	for (u32 i = 0; config_keys[i].name; i++) {
		if (config_keys[i].section != reader->section ||
		    strcasecmp(name, config_keys[i].name))
			continue;
		if (seen[i] && config_keys[i].kind != REPEATS)
			return bad(reader, "%s was given on line %u", name,
				   seen[i]);
		if (!*value)
			return bad(reader, "%s has no value", name);
		seen[i] = reader->line;
		return config_keys[i].parse(reader, &config_keys[i], value);
	}
	return unknown_key(reader, name);
}

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

static bool has_in_path_endpoint(const struct config *out)
{
	for (u32 i = 0; i < out->host.names; i++)
		if (out->host.name[i].capacity == INA_CAPACITY_IN_PATH)
			return true;
	for (u32 i = 0; i < out->host.endpoints; i++)
		if (out->host.endpoint[i].capacity == INA_CAPACITY_IN_PATH)
			return true;
	return false;
}

static int finish(struct reader *reader, const u32 *seen)
{
	struct config *out = reader->config;
	__be16 port = htons(out->ports.first + INA_PORT_SWITCH);

	reader->line = 1;
	if (!seen[KEY_VERSION])
		return bad(reader, "no version; start with \"version = %d\"",
			   CONFIG_VERSION);
	if (!seen[KEY_KEY_FILE])
		return bad(reader, "no key_file; name the cluster key's file");
	if (!out->host.on && !out->sw.on)
		return bad(reader, "nothing to do; add [host] or [switch]");
	reader->line = seen[KEY_MODE];
	if (out->sw.mode == MODE_XDP && !out->sw.interfaces.count)
		return bad(reader,
			   "mode = xdp needs interfaces under [switch]");
	reader->line = seen[KEY_ABOVE];
	if (out->host.aboves && !has_in_path_endpoint(out))
		return bad(
			reader,
			"above needs an endpoint without capacity=, which those switches are above");
	config_order_endpoints(out);
	qsort(out->host.name, out->host.names, sizeof(*out->host.name),
	      by_text);
	if (!ina_ip_is_any(&out->sw.parent))
		out->sw.parent.port = port;
	return 0;
}

static int read_lines(struct reader *reader, struct ina_lines *lines)
{
	u32 seen[CONFIG_KEYS_MAX] = {};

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
		.host.lookup_seconds = INA_LOOKUP_SECONDS,
		.host.user_flows = 128,
		.host.user_memory_mib = tune.user_memory_mib,
		.sw.slots = 2048,
		.sw.worker_memory_mib = 128,
		.sw.peer_leases = 512,
		.sw.user_jobs = 512,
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

int config_for_user(u32 port, struct config *out,
		    char error[CONFIG_ERROR_BYTES])
{
	set_defaults(out);
	out->user = true;
	out->sw.on = true;
	out->ports = (struct port_range){ port, port + INA_PORT_JOIN };
	memset(out->socket, 0, sizeof(out->socket));
	return ina_endpoints_key(out->key, error);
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
	for (key = config_keys; key->name; key++) {
		if (key->kind != FIXED ||
		    !memcmp(key_field(fresh, key), key_field(&config, key),
			    key->size))
			continue;
		differs(key->name);
		memcpy(key_field(fresh, key), key_field(&config, key),
		       key->size);
	}
	config_order_endpoints(fresh);
	if (fresh->sw.parent.port)
		fresh->sw.parent.port = htons(config_port(INA_PORT_SWITCH));
}
