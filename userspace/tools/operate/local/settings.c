// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <control/rank/tune.h>
#include <core/owner/spread/spread.h>
#include <core/tunables.h>
#include <tools/operate/report.h>
#include <util/net/address.h>
#include <util/net/resolve.h>
#include <util/text.h>

#include "settings.h"
#include "tunables.h"

#define BOM "\xef\xbb\xbf"
#define CAPACITY ",capacity="

int address_read(const char *text, struct ina_addr *addr,
		 char error[INA_ERROR_BYTES])
{
	char ip[INA_HOSTNAME_BYTES];
	const char *port_text;
	u32 port = 0;
	/* Brackets are only for an IPv6 address that is followed by a port. */
	bool split = ina_hostport_split(text, ip, &port_text) &&
		     (port_text || *text != '[');

	if (split && port_text &&
	    ina_parse_number("the port", port_text, 1, 65535, &port, error))
		return -EINVAL;
	if (!split || !ina_ip_parse(ip, addr) || !ina_ip_is_unicast(addr))
		return ina_explain(
			error, -EINVAL,
			"\"%.64s\" is not one host's address; give it like 10.0.0.1, 10.0.0.1:23000, fd00::1 or [fd00::1]:23000",
			text);
	addr->port = htons(port);
	return 0;
}

static int capacity_read(const char *text, u32 *capacity,
			 char error[INA_ERROR_BYTES])
{
	bool named = !strncmp(text, CAPACITY, strlen(CAPACITY));
	const char *number = named ? text + strlen(CAPACITY) : "";
	char *end;
	double links = strtod(number, &end);

	if (*end || number[strspn(number, "0123456789.")] || links < 0.001 ||
	    links > INA_RANKS_MAX)
		return ina_explain(
			error, -EINVAL,
			"\"%.64s\" follows the address; give " CAPACITY
			"X, in host links from 0.001 to %d",
			text, INA_RANKS_MAX);
	*capacity = lround(links * INA_CAPACITY_LINK);
	return 0;
}

static int insert_endpoint(struct settings *settings,
			   const struct ina_addr *addr, u32 capacity,
			   char error[INA_ERROR_BYTES])
{
	u32 at;

	for (at = 0; at < settings->endpoints; at++)
		if (ina_ip_equal(&settings->endpoint[at], addr))
			return ina_explain(error, -EINVAL,
					   "endpoint %s is given twice",
					   ina_ip_text(addr));
	if (at == INA_ENDPOINTS_MAX)
		return ina_explain(error, -EINVAL, "more than %d endpoints",
				   INA_ENDPOINTS_MAX);
	/* Keep them sorted, as inad does: all hosts must use the same order. */
	for (;
	     at && memcmp(&settings->endpoint[at - 1], addr, sizeof(*addr)) > 0;
	     at--) {
		settings->endpoint[at] = settings->endpoint[at - 1];
		settings->capacity[at] = settings->capacity[at - 1];
	}
	settings->endpoint[at] = *addr;
	settings->capacity[at] = capacity;
	settings->endpoints++;
	return 0;
}

int settings_add_endpoint(struct settings *settings, const char *text,
			  char error[INA_ERROR_BYTES])
{
	const char *comma = strchrnul(text, ',');
	u32 capacity = INA_CAPACITY_IN_PATH;
	bool none = !strcmp(text, "none");
	struct ina_tunables tune;
	struct ina_addr addr = {};
	char address[80];

	if (settings->routed && (none || !settings->endpoints))
		return ina_explain(error, -EINVAL,
				   "the endpoint none goes with no other");
	settings->routed = true;
	if (none)
		return 0;
	snprintf(address, sizeof(address), "%.*s", (int)(comma - text), text);
	if (address_read(address, &addr, error) ||
	    (*comma && capacity_read(comma, &capacity, error)) ||
	    tunables_load(&tune, error))
		return -EINVAL;
	if (!addr.port)
		addr.port = htons(tune.port_min + INA_PORT_SWITCH);
	return insert_endpoint(settings, &addr, capacity, error);
}

int key_read(const char *path, u8 key[INA_KEY_BYTES],
	     char error[INA_ERROR_BYTES])
{
	bool piped = !strcmp(path, "-");
	FILE *file = piped ? stdin : fopen(path, "re");
	char text[2 * INA_KEY_BYTES] = "", *start = text;
	size_t size = file ? fread(text, 1, sizeof(text), file) : 0;
	bool whole = size < sizeof(text);
	int err = 0;

	if (!file || ferror(file))
		err = ina_explain(error, -EINVAL, "cannot read %.256s: %s",
				  path, strerror(errno));
	if (file && !piped)
		fclose(file);
	if (!strncmp(text, BOM, strlen(BOM))) {
		start += strlen(BOM);
		size -= strlen(BOM);
	}
	while (size && (start[size - 1] == '\n' || start[size - 1] == '\r'))
		size--;
	if (!err && (!size || size > INA_KEY_BYTES || !whole))
		err = ina_explain(
			error, -EINVAL,
			"the key in %.256s is %s; give 1 to %d bytes, as from head -c %d /dev/urandom",
			path, size ? "too long" : "empty", INA_KEY_BYTES,
			INA_KEY_BYTES);
	memset(key, 0, INA_KEY_BYTES);
	if (!err)
		memcpy(key, start, size);
	explicit_bzero(text, sizeof(text));
	return err;
}

int settings_add_tunable(struct settings *settings, const char *text,
			 char error[INA_ERROR_BYTES])
{
	const char *equals = strchr(text, '=');
	char name[80];
	int index;

	if (!equals)
		return ina_explain(error, -EINVAL,
				   "\"%.64s\" is not of the form NAME=VALUE",
				   text);
	snprintf(name, sizeof(name), "%.*s", (int)(equals - text), text);
	index = tunable_find(name, error);
	if (index < 0)
		return index;
	settings->given |= 1U << index;
	return ina_tune_set(&settings->tune, name, equals + 1, error);
}

int settings_check_ranges(const struct settings *settings,
			  struct ina_tunables tune, char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1)
			*(u32 *)((char *)&tune + tunables[i].offset) =
				tunable_value(&settings->tune, i);
	if (tune.window_min > tune.window_max)
		return ina_explain(
			error, -EINVAL,
			"window_min would be %u, above window_max, %u; set both",
			tune.window_min, tune.window_max);
	if (!ina_ports_valid(&tune))
		return ina_explain(
			error, -EINVAL,
			"port_min would be %u and port_max %u; leave at least %u ports",
			tune.port_min, tune.port_max, INA_PORTS_LEAST);
	return 0;
}

int settings_refuse_host_wide(const struct settings *settings,
			      char error[INA_ERROR_BYTES])
{
	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1 && tunable_is_host_wide(i))
			return ina_explain(
				error, -EINVAL,
				"%s is the host's, not a job's; give it to ina tune without a job",
				tunables[i].name);
	return 0;
}

int settings_check_for_job(const struct settings *settings,
			   char error[INA_ERROR_BYTES])
{
	struct ina_tunables widest = INA_TUNABLES_DEFAULT;

	widest.window_min = 0;
	widest.window_max = ~0U;
	return settings_refuse_host_wide(settings, error) ?:
		       settings_check_ranges(settings, widest, error);
}

json_t *settings_values(const struct settings *settings)
{
	json_t *values = json_object();

	for (u32 i = 0; i < tunable_count; i++)
		if (settings->given >> i & 1)
			put(values, tunables[i].name,
			    json_integer(tunable_value(&settings->tune, i)));
	return values;
}
