// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdlib.h>

#include "settings.h"

struct config config;
const char *config_path = CONFIG_PATH;

const char *const switch_mode_names[] = { "auto", "xdp", "user", NULL };
const char *const fast_path_names[] = { "auto", "on", "off", "generic", NULL };

static int by_address(const void *a, const void *b)
{
	return memcmp(a, b, sizeof(struct ina_addr));
}

int config_add_endpoint(struct config *to, const struct config_endpoint *new)
{
	for (u32 i = 0; i < to->host.endpoints; i++)
		if (ina_ip_equal(&to->host.endpoint[i].addr, &new->addr))
			return -EEXIST;
	if (to->host.endpoints == INA_ENDPOINTS_MAX)
		return -E2BIG;
	to->host.endpoint[to->host.endpoints++] = *new;
	return 0;
}

void config_order_endpoints(struct config *of)
{
	for (u32 i = 0; i < of->host.endpoints; i++)
		of->host.endpoint[i].addr.port =
			htons(of->ports.first + INA_PORT_SWITCH);
	qsort(of->host.endpoint, of->host.endpoints, sizeof(*of->host.endpoint),
	      by_address);
}

const struct ina_addr *config_switch_at(const struct ina_addr *ip)
{
	for (u32 i = 0; i < config.host.endpoints; i++)
		if (ina_ip_equal(ip, &config.host.endpoint[i].addr))
			return &config.host.endpoint[i].addr;
	if (config.sw.parent.port && ina_ip_equal(ip, &config.sw.parent))
		return &config.sw.parent;
	return NULL;
}
