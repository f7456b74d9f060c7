// SPDX-License-Identifier: GPL-2.0
/* The attributes that flows and jobs have in common: routes, shares, tunables. */
#include <core/owner/spread/spread.h>

#include "attributes.h"
#include "request.h"
#include "settings.h"
#include "udp/address.h"

/* The spec's policies give these lengths as numbers, and the parsers rely on them. */
static_assert(INA_ENDPOINTS_MAX == 16 && sizeof(struct ina_addr) == 20);
static_assert(INA_COLUMNS_MAX == 256 && INA_RANKS_MAX == 256);
static_assert(sizeof(struct ina_labels) == 32);
static_assert(sizeof(struct ina_layout) == 384);

static int ina_parse_endpoints(struct ina_routes *routes, struct nlattr *attr,
			       struct genl_info *info)
{
	if (nla_len(attr) % sizeof(struct ina_addr))
		return ina_nl_refuse(
			info, attr,
			"endpoints is not an array of struct ina_addr");
	routes->endpoints = nla_len(attr) / sizeof(struct ina_addr);
	nla_memcpy(routes->endpoint, attr, sizeof(routes->endpoint));
	for (u32 i = 0; i < routes->endpoints; i++) {
		const struct ina_addr *addr = &routes->endpoint[i];

		if (!ina_addr_is_host(addr) || !addr->port || addr->reserved)
			return ina_nl_refuse(
				info, attr,
				"an endpoint is not one host's address and port");
	}
	return 0;
}

static int ina_parse_route(struct ina_routes *routes, struct nlattr *attr,
			   struct genl_info *info)
{
	nla_memcpy(routes->route, attr, sizeof(routes->route));
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		if (routes->route[i] > routes->endpoints)
			return ina_nl_refuse(
				info, attr,
				"the route names an endpoint that is not given");
	return 0;
}

static int ina_parse_capacities(struct ina_routes *routes, struct nlattr *attr,
				struct genl_info *info)
{
	routes->by_capacity = true;
	if (!attr) {
		memset32(routes->capacity, INA_CAPACITY_IN_PATH,
			 routes->endpoints);
		return 0;
	}
	if (nla_len(attr) != routes->endpoints * sizeof(u32))
		return ina_nl_refuse(info, attr,
				     "give one capacity for each endpoint");
	nla_memcpy(routes->capacity, attr, sizeof(routes->capacity));
	for (u32 i = 0; i < routes->endpoints; i++)
		if (!routes->capacity[i] ||
		    routes->capacity[i] > INA_CAPACITY_IN_PATH)
			return ina_nl_refuse(
				info, attr,
				"a capacity is 1 to 256000 thousandths of a link");
	return 0;
}

static int ina_parse_routes(struct ina_settings *settings,
			    const struct ina_settings_types *types,
			    struct genl_info *info)
{
	struct nlattr *endpoints = info->attrs[types->endpoints];
	struct nlattr *capacities = info->attrs[types->capacities];
	struct nlattr *route = info->attrs[types->route];
	struct nlattr *by_reducer = info->attrs[types->by_reducer];
	struct nlattr *origin = info->attrs[types->origin];
	struct nlattr *back = types->back ? info->attrs[types->back] : NULL;
	struct ina_routes *routes = &settings->routes;
	int err;

	if (route && capacities)
		return ina_nl_refuse(info, route,
				     "give route or capacities, not both");
	if (!endpoints && (route || capacities))
		return ina_nl_refuse(info, route ?: capacities,
				     "route and capacities need endpoints");
	if (!route && by_reducer)
		return ina_nl_refuse(info, by_reducer,
				     "by-reducer needs route");
	if (!route && back)
		return ina_nl_refuse(info, back, "back needs route");
	if (!endpoints && origin)
		return ina_nl_refuse(info, origin, "origin needs endpoints");
	if (!endpoints)
		return 0;
	routes->given = true;
	routes->by_reducer = by_reducer;
	if (back)
		nla_memcpy(routes->back, back, sizeof(routes->back));
	routes->origin = origin ? nla_get_u32(origin) : INA_ORIGIN_ADMIN;
	err = ina_parse_endpoints(routes, endpoints, info);
	if (err)
		return err;
	return route ? ina_parse_route(routes, route, info) :
		       ina_parse_capacities(routes, capacities, info);
}

static int ina_parse_tunable(struct ina_settings *settings, struct nlattr *nest,
			     struct genl_info *info)
{
	struct nlattr *attrs[INA_A_TUNABLE_MAX + 1], *name, *value;
	unsigned int i = 0;
	int err;

	/* The request's policy has validated every nest already. */
	err = nla_parse_nested(attrs, INA_A_TUNABLE_MAX, nest, NULL,
			       info->extack);
	if (err)
		return err;
	name = attrs[INA_A_TUNABLE_NAME];
	value = attrs[INA_A_TUNABLE_VALUE];
	if (!name || !value)
		return ina_nl_refuse(info, nest,
				     "a tunable needs a name and a value");
	while (i < INA_TUNABLE_COUNT && nla_strcmp(name, ina_tunable[i].name))
		i++;
	if (i == INA_TUNABLE_COUNT)
		return ina_nl_refuse(
			info, name,
			"no such tunable; see /sys/kernel/ina/tunables");
	if (i >= INA_FLOW_TUNABLE_COUNT)
		return ina_nl_refuse(
			info, name,
			"this tunable is set only in /sys/kernel/ina/tunables");
	if (!ina_tunable_allows(i, nla_get_u32(value)))
		return ina_nl_refuse(info, value,
				     "the tunable's value is out of range");
	settings->tuned |= BIT(i);
	*ina_tunable_in(&settings->tune, i) = nla_get_u32(value);
	return 0;
}

int ina_settings_parse(struct ina_settings *settings,
		       const struct ina_settings_types *types,
		       struct genl_info *info)
{
	struct nlattr *attr;
	int left, err;

	memset(settings, 0, sizeof(*settings));
	nlmsg_for_each_attr(attr, info->nlhdr, GENL_HDRLEN, left) {
		if (nla_type(attr) != types->tunable)
			continue;
		err = ina_parse_tunable(settings, attr, info);
		if (err)
			return err;
	}
	attr = info->attrs[types->reducers];
	settings->reducers.given = attr;
	if (attr)
		nla_memcpy(settings->reducers.of, attr, INA_COLUMNS_MAX);
	return ina_parse_routes(settings, types, info);
}

int ina_settings_check(const struct ina_settings *settings,
		       const struct ina_tunables *tune, u32 size,
		       struct genl_info *info)
{
	if (!ina_settings_consistent(settings, tune))
		GENL_SET_ERR_MSG(info, "window_min would be above window_max");
	else if (!ina_reducers_valid(settings->reducers.of, size))
		GENL_SET_ERR_MSG(info, "a reducer is not a rank of the job");
	else
		return 0;
	return -EINVAL;
}

static int ina_put_routes(struct sk_buff *skb,
			  const struct ina_settings_types *types,
			  const struct ina_routes *routes)
{
	u32 count = routes->endpoints;

	if (routes->given && nla_put_u32(skb, types->origin, routes->origin))
		return -EMSGSIZE;
	if (!count)
		return 0;
	if (nla_put(skb, types->endpoints, count * sizeof(struct ina_addr),
		    routes->endpoint) ||
	    (memchr_inv(routes->back, 0, sizeof(routes->back)) &&
	     nla_put(skb, types->back, sizeof(routes->back), routes->back)) ||
	    (routes->by_reducer && nla_put_flag(skb, types->by_reducer)))
		return -EMSGSIZE;
	if (routes->by_capacity)
		return nla_put(skb, types->capacities, count * sizeof(u32),
			       routes->capacity);
	return nla_put(skb, types->route, sizeof(routes->route), routes->route);
}

int ina_settings_put(struct sk_buff *skb,
		     const struct ina_settings_types *types,
		     const struct ina_routes *routes, unsigned long tuned,
		     struct ina_tunables tune)
{
	unsigned int i;

	for_each_set_bit(i, &tuned, INA_FLOW_TUNABLE_COUNT) {
		struct nlattr *nest = nla_nest_start(skb, types->tunable);

		if (!nest ||
		    nla_put_string(skb, INA_A_TUNABLE_NAME,
				   ina_tunable[i].name) ||
		    nla_put_u32(skb, INA_A_TUNABLE_VALUE,
				*ina_tunable_in(&tune, i)))
			return -EMSGSIZE;
		nla_nest_end(skb, nest);
	}
	return ina_put_routes(skb, types, routes);
}
