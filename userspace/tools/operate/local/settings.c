// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A job's addresses and key, as an administrator writes them. */
#include <math.h>

#include <core/owner/spread/spread.h>

#include "tools/operate/internal.h"

#define BOM "\xef\xbb\xbf"
#define CAPACITY ",capacity="

int address_read(const char *text, struct ina_addr *addr,
		 char error[INA_ERROR_BYTES])
{
	const char *colon = strrchr(text, ':');
	int bracket = *text == '[';
	char ip[INET6_ADDRSTRLEN];
	u32 port = 0;

	snprintf(ip, sizeof(ip), "%s", text);
	if (colon &&
	    (bracket ? colon[-1] == ']' : colon == strchr(text, ':'))) {
		snprintf(ip, sizeof(ip), "%.*s",
			 (int)(colon - text) - 2 * bracket, text + bracket);
		if (ina_parse_number("the port", colon + 1, 1, 65535, &port,
				     error))
			return -EINVAL;
	}
	if (!ina_ip_parse(ip, addr) || !ina_ip_is_unicast(addr))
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
	/* Sorted, as inad's are: hosts must agree on the order. */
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
	struct ina_addr addr;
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
