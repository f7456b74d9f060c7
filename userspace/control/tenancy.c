// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <linux/ina_netlink.h>
#include <pwd.h>
#include <strings.h>

#include <util/text.h>

#include "tenancy.h"

static const struct {
	const char *name;
	u16 attribute;
	u32 preset, least, most;
} keys[] = {
	[TENANCY_WEIGHT] = { "weight", INA_A_TENANCY_WEIGHT, INA_WEIGHT_DEFAULT,
			     1, INA_WEIGHT_MAX },
	[TENANCY_QUOTA] = { "quota", INA_A_TENANCY_QUOTA, 0, 0, INA_SLOTS_MAX },
	[TENANCY_PRIORITY_MAX] = { "priority_max", INA_A_TENANCY_PRIORITY_MAX,
				   UINT8_MAX, 0, UINT8_MAX },
};

static bool gives(const struct tenancy *tenancy, u32 key)
{
	return tenancy->given >> key & 1;
}

/* Clamps @value, since one that came in a join has not been validated. */
static void give(struct tenancy *tenancy, u32 key, u32 value)
{
	tenancy->given |= 1 << key;
	tenancy->value[key] =
		ina_min(ina_max(value, keys[key].least), keys[key].most);
}

static u32 key_named(const char *name)
{
	u32 key = 0;

	while (key < TENANCY_KEYS && strcasecmp(name, keys[key].name))
		key++;
	return key;
}

bool tenancy_has_key(const char *name)
{
	return key_named(name) < TENANCY_KEYS;
}

int tenancy_read(struct tenancy *tenancy, const char *name, const char *text,
		 char error[INA_ERROR_BYTES])
{
	u32 key = key_named(name), value;

	if (key == TENANCY_KEYS)
		return ina_explain(
			error, -EINVAL,
			"unknown key \"%.64s\"; give weight, quota or priority_max",
			name);
	if (gives(tenancy, key))
		return ina_explain(error, -EINVAL, "%s is given twice", name);
	if (ina_parse_number(name, text, keys[key].least, keys[key].most,
			     &value, error))
		return -EINVAL;
	give(tenancy, key, value);
	return 0;
}

int tenancy_read_user(const char *text, u32 *uid, char error[INA_ERROR_BYTES])
{
	const struct passwd *user = getpwnam(text);

	if (!user && isdigit((u8)*text))
		return ina_parse_number("the user", text, 0, UINT32_MAX - 1,
					uid, error);
	if (!user)
		return ina_explain(
			error, -EINVAL,
			"\"%.64s\" is neither a user's name nor a number",
			text);
	*uid = user->pw_uid;
	return 0;
}

void tenancy_overlay(struct tenancy *tenancy, const struct tenancy *upper)
{
	for (u32 key = 0; key < TENANCY_KEYS; key++)
		if (gives(upper, key))
			give(tenancy, key, upper->value[key]);
}

static u32 allowance(const struct tenancy *tenancy, u32 key)
{
	if (key == TENANCY_QUOTA && !tenancy->value[key])
		return UINT32_MAX;
	return tenancy->value[key];
}

void tenancy_tighten(struct tenancy *tenancy, const struct tenancy *other)
{
	for (u32 key = 0; key < TENANCY_KEYS; key++)
		if (gives(other, key) &&
		    (!gives(tenancy, key) ||
		     allowance(other, key) < allowance(tenancy, key)))
			give(tenancy, key, other->value[key]);
}

static u32 in_force(const struct tenancy *tenancy, u32 key)
{
	return gives(tenancy, key) ? tenancy->value[key] : keys[key].preset;
}

struct ina_tenancy tenancy_in_force(const struct tenancy *tenancy)
{
	return (struct ina_tenancy){
		.weight = in_force(tenancy, TENANCY_WEIGHT),
		.quota = in_force(tenancy, TENANCY_QUOTA),
		.priority_max = in_force(tenancy, TENANCY_PRIORITY_MAX),
	};
}

json_t *tenancy_to_json(const struct tenancy *tenancy)
{
	json_t *object = json_object();

	for (u32 key = 0; key < TENANCY_KEYS; key++)
		if (gives(tenancy, key))
			json_object_set_new(object, keys[key].name,
					    json_integer(tenancy->value[key]));
	return object;
}

int tenancy_from_json(struct tenancy *tenancy, json_t *object,
		      char error[INA_ERROR_BYTES])
{
	const char *name;
	char text[32];
	json_t *value;

	*tenancy = (struct tenancy){};
	json_object_foreach(object, name, value) {
		if (!json_is_integer(value))
			return ina_explain(error, -EINVAL,
					   "%.64s is not a whole number", name);
		snprintf(text, sizeof(text), "%lld", json_integer_value(value));
		if (tenancy_read(tenancy, name, text, error))
			return -EINVAL;
	}
	return 0;
}

void tenancy_to_netlink(const struct tenancy *tenancy, struct nlmsghdr *request)
{
	for (u32 key = 0; key < TENANCY_KEYS; key++)
		if (gives(tenancy, key))
			mnl_attr_put_u32(request, keys[key].attribute,
					 tenancy->value[key]);
}

struct tenancy tenancy_from_netlink(const struct nlattr *nest)
{
	const struct nlattr *attr[INA_A_TENANCY_MAX + 1];
	struct tenancy tenancy = {};

	if (!nest)
		return tenancy;
	netlink_parse_nest(nest, attr, INA_A_TENANCY_MAX + 1);
	for (u32 key = 0; key < TENANCY_KEYS; key++)
		if (attr[keys[key].attribute])
			give(&tenancy, key,
			     netlink_number(attr[keys[key].attribute]));
	return tenancy;
}
