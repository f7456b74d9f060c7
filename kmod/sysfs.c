// SPDX-License-Identifier: GPL-2.0
/* /sys/kernel/ina: see docs/ABI/sysfs-kernel-ina. */
#include <linux/kobject.h>
#include <linux/sysfs.h>

#include "flow/flows.h"
#include "settings.h"
#include "sock.h"
#include "sysfs.h"
#include "users.h"

static ssize_t ina_tunable_show(struct kobject *kobj,
				struct kobj_attribute *file, char *text);
static ssize_t ina_tunable_store(struct kobject *kobj,
				 struct kobj_attribute *file, const char *text,
				 size_t len);
static ssize_t ina_limit_show(struct kobject *kobj, struct kobj_attribute *file,
			      char *text);
static ssize_t ina_limit_store(struct kobject *kobj,
			       struct kobj_attribute *file, const char *text,
			       size_t len);
static ssize_t ina_counter_show(struct kobject *kobj,
				struct kobj_attribute *file, char *text);

#define INA_TUNABLE_FILE(name, value, least, most, text) \
	__ATTR(name, 0644, ina_tunable_show, ina_tunable_store),
#define INA_COUNTER_FILE(name, text) __ATTR(name, 0444, ina_counter_show, NULL),

static struct kobj_attribute ina_tunable_files[] = { INA_TUNABLES(
	INA_TUNABLE_FILE) };

static struct kobj_attribute ina_limit_files[] = {
	[INA_LIMIT_SOCKETS] =
		__ATTR(user_sockets, 0644, ina_limit_show, ina_limit_store),
	[INA_LIMIT_JOBS] =
		__ATTR(user_jobs, 0644, ina_limit_show, ina_limit_store),
};

static struct kobj_attribute ina_counter_files[] = { INA_COUNTERS(
	INA_COUNTER_FILE) };

static ssize_t ina_tunable_show(struct kobject *kobj,
				struct kobj_attribute *file, char *text)
{
	u32 value;

	mutex_lock(&ina_mutex);
	value = *ina_tunable_in(&ina_defaults, file - ina_tunable_files);
	mutex_unlock(&ina_mutex);
	return sysfs_emit(text, "%u\n", value);
}

static ssize_t ina_tunable_store(struct kobject *kobj,
				 struct kobj_attribute *file, const char *text,
				 size_t len)
{
	unsigned int index = file - ina_tunable_files;
	struct ina_tunables tune;
	bool agree;
	u32 value;

	if (kstrtou32(text, 10, &value) || !ina_tunable_allows(index, value))
		return -EINVAL;
	mutex_lock(&ina_mutex);
	tune = ina_defaults;
	*ina_tunable_in(&tune, index) = value;
	agree = ina_tunables_consistent(&tune);
	if (agree)
		ina_defaults = tune;
	mutex_unlock(&ina_mutex);
	return agree ? len : -EINVAL;
}

static ssize_t ina_limit_show(struct kobject *kobj, struct kobj_attribute *file,
			      char *text)
{
	return sysfs_emit(text, "%u\n",
			  READ_ONCE(ina_limits[file - ina_limit_files]));
}

static ssize_t ina_limit_store(struct kobject *kobj,
			       struct kobj_attribute *file, const char *text,
			       size_t len)
{
	u32 value;

	if (kstrtou32(text, 10, &value) || !value)
		return -EINVAL;
	mutex_lock(&ina_mutex);
	WRITE_ONCE(ina_limits[file - ina_limit_files], value);
	mutex_unlock(&ina_mutex);
	return len;
}

static ssize_t ina_counter_show(struct kobject *kobj,
				struct kobj_attribute *file, char *text)
{
	return sysfs_emit(text, "%llu\n",
			  ina_flows_total(file - ina_counter_files));
}

static struct attribute *ina_limit_list[] = {
	&ina_limit_files[INA_LIMIT_SOCKETS].attr,
	&ina_limit_files[INA_LIMIT_JOBS].attr,
	NULL,
};

static struct attribute *ina_tunable_list[ARRAY_SIZE(ina_tunable_files) + 1];
static struct attribute *ina_counter_list[ARRAY_SIZE(ina_counter_files) + 1];

static const struct attribute_group ina_tunable_group = {
	.name = "tunables",
	.attrs = ina_tunable_list,
};

static const struct attribute_group ina_limit_group = {
	.name = "limits",
	.attrs = ina_limit_list,
};

static const struct attribute_group ina_counter_group = {
	.name = "counters",
	.attrs = ina_counter_list,
};

static const struct attribute_group *ina_groups[] = {
	&ina_tunable_group,
	&ina_limit_group,
	&ina_counter_group,
	NULL,
};

static struct kobject *ina_kobject;

int __init ina_sysfs_init(void)
{
	int err;

	for (u32 i = 0; i < ARRAY_SIZE(ina_tunable_files); i++)
		ina_tunable_list[i] = &ina_tunable_files[i].attr;
	for (u32 i = 0; i < ARRAY_SIZE(ina_counter_files); i++)
		ina_counter_list[i] = &ina_counter_files[i].attr;
	ina_kobject = kobject_create_and_add("ina", kernel_kobj);
	if (!ina_kobject)
		return -ENOMEM;
	err = sysfs_create_groups(ina_kobject, ina_groups);
	if (err)
		kobject_put(ina_kobject);
	return err;
}

void ina_sysfs_exit(void)
{
	sysfs_remove_groups(ina_kobject, ina_groups);
	kobject_put(ina_kobject);
}
