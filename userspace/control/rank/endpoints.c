// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/blake2s.h>
#include <core/owner/spread/spread.h>
#include <errno.h>

#include "endpoints.h"
#include "key_file.h"
#include "util/net/lookup.h"
#include "util/text.h"

#define VARIABLE "INA_ENDPOINTS"
#define CAPACITY "capacity="

static void derive_key(const void *secret, size_t bytes, u8 key[INA_KEY_BYTES])
{
	static const char purpose[] = "joins at a user's endpoint";
	struct ina_blake2s hash;

	ina_blake2s_start(&hash, INA_KEY_BYTES, NULL, 0);
	ina_blake2s_add(&hash, purpose, sizeof(purpose));
	ina_blake2s_add(&hash, secret, bytes);
	ina_blake2s_end(&hash, key);
}

static int key_from_file(u8 key[INA_KEY_BYTES], char *error)
{
	char path[PATH_MAX];
	int err = ina_key_file_read(key, path, error);

	if (!err)
		derive_key(key, INA_KEY_BYTES, key);
	return err;
}

int ina_endpoints_key(u8 key[INA_KEY_BYTES], char error[INA_ERROR_BYTES])
{
	const char *text = ina_getenv("INA_KEY");

	if (!text)
		return key_from_file(key, error);
	derive_key(text, strlen(text), key);
	return 0;
}

/* A launcher may give ranks an INA_KEY that their endpoints never saw. */
static int read_keys(struct ina_user_endpoints *list, char *error)
{
	int err = ina_endpoints_key(list->key[list->keys++], error);
	char ignored[INA_ERROR_BYTES];

	if (ina_getenv("INA_KEY") &&
	    !key_from_file(list->key[list->keys], ignored))
		list->keys++;
	return err;
}

static bool is_host(const char *text)
{
	struct ina_addr addr;

	if (!ina_ip_parse(text, &addr))
		return ina_lookup_name_valid(text);
	return ina_ip_is_unicast(&addr);
}

static int read_host(struct ina_user_endpoints *list, const char *item,
		     char *error)
{
	u32 i = list->count++;
	const char *port;

	if (i == INA_ENDPOINTS_MAX)
		return ina_explain(error, -EINVAL,
				   VARIABLE " has more than %d hosts",
				   INA_ENDPOINTS_MAX);
	if (!ina_hostport_split(item, list->of[i].host, &port) ||
	    !is_host(list->of[i].host))
		return ina_explain(
			error, -EINVAL,
			VARIABLE
			" has \"%.64s\"; give HOST, HOST:PORT or [IPV6]:PORT%s",
			item,
			strchr(item + 1, '[') ?
				", and expand Slurm's lists with scontrol show hostnames" :
				", with a name or a unicast address");
	list->of[i].port = INA_USER_ENDPOINT_PORT;
	return port ? ina_parse_number("a port in " VARIABLE, port, 1024, 65534,
				       &list->of[i].port, error) :
		      0;
}

static int read_capacity(struct ina_user_endpoints *list, const char *text,
			 char *error)
{
	if (ina_parse_thousandths(text, INA_CAPACITY_IN_PATH, &list->capacity))
		return 0;
	return ina_explain(
		error, -EINVAL,
		"the capacity in " VARIABLE
		" is \"%.64s\"; give host links from 0.001 to %d, like 1 or 2.5",
		text, INA_RANKS_MAX);
}

int ina_endpoints_read(struct ina_user_endpoints *list,
		       char error[INA_ERROR_BYTES])
{
	const char *rest = ina_getenv(VARIABLE);
	char item[INA_HOSTNAME_BYTES + 16];
	int err = 0;

	if (!rest)
		return 0;
	list->capacity = INA_CAPACITY_LINK;
	while (!err && ina_next_item(&rest, item, sizeof(item)))
		err = strncmp(item, CAPACITY, strlen(CAPACITY)) ?
			      read_host(list, item, error) :
			      read_capacity(list, item + strlen(CAPACITY),
					    error);
	if (!err && !list->count)
		return ina_explain(error, -EINVAL, VARIABLE " names no host");
	return err ?: read_keys(list, error);
}
