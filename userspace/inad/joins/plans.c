// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include <control/config/config.h>
#include <inad/log/log.h>
#include <util/text.h>

#include "plan.h"
#include "plans.h"

#define FILE_VERSION 1

struct plan_list plans = TAILQ_HEAD_INITIALIZER(plans);
static u32 plan_count;
static char path[CONFIG_SOCKET_BYTES + sizeof(".plans")];

const struct plan *plans_find(u64 id)
{
	const struct plan *plan;

	TAILQ_FOREACH(plan, &plans, link)
		if (plan->id == id)
			return plan;
	return NULL;
}

json_t *plan_id_json(u64 id)
{
	return id ? json_sprintf("%016" PRIx64, (uint64_t)id) : json_null();
}

json_t *plans_report(void)
{
	json_t *list = json_array();
	const struct plan *plan;

	TAILQ_FOREACH(plan, &plans, link)
		json_array_append_new(
			list,
			json_pack("{so sO sb}", "id", plan_id_json(plan->id),
				  "hosts",
				  json_object_get(plan->document, "hosts"),
				  "switch", plan->self != PLAN_NONE));
	return list;
}

/* The folder may be world-writable, so this never follows a symbolic link. */
static int write_new(const char *name, const json_t *document)
{
	FILE *file;
	int fd, error;

	unlink(name);
	fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
	if (fd < 0)
		return -1;
	file = fdopen(fd, "w");
	if (!file) {
		close(fd);
		return -1;
	}
	error = json_dumpf(document, file, JSON_COMPACT);
	return fclose(file) ?: error;
}

static void save(void)
{
	json_t *list = json_array(), *file;
	char fresh[sizeof(path) + sizeof(".new")];
	const struct plan *plan;

	TAILQ_FOREACH(plan, &plans, link)
		json_array_append(list, plan->document);
	file = json_pack("{si so}", "version", FILE_VERSION, "plans", list);
	snprintf(fresh, sizeof(fresh), "%s.new", path);
	if (!plan_count)
		unlink(path);
	else if (write_new(fresh, file) || rename(fresh, path))
		log_info(
			"cannot keep the plans in %s: %s; a restart loses them",
			path, strerror(errno));
	json_decref(file);
}

static void forget(struct plan *plan)
{
	TAILQ_REMOVE(&plans, plan, link);
	plan_count--;
	plan_free(plan);
}

static u32 forget_hosts(json_t *hosts)
{
	u32 before = plan_count;
	struct plan *plan, *next;
	struct ina_addr addr;
	json_t *value;
	size_t i;

	json_array_foreach(hosts, i, value) {
		if (!ina_ip_parse(json_string_value(value) ?: "", &addr))
			continue;
		for (plan = TAILQ_FIRST(&plans); plan; plan = next) {
			next = TAILQ_NEXT(plan, link);
			if (plan_host(plan, &addr) != PLAN_NONE)
				forget(plan);
		}
	}
	return before - plan_count;
}

static void hold(struct plan *plan)
{
	if (plan_count == PLANS_MAX) {
		log_info("%d plans are the limit; the oldest goes", PLANS_MAX);
		forget(TAILQ_FIRST(&plans));
	}
	TAILQ_INSERT_TAIL(&plans, plan, link);
	plan_count++;
	log_info("plan %016" PRIx64 " holds for jobs on its %u hosts",
		 (uint64_t)plan->id, plan->hosts);
}

int plans_apply(json_t *documents, char error[INA_ERROR_BYTES])
{
	u32 count = json_array_size(documents);
	struct plan *fresh[PLANS_MAX];

	if (!count || count > PLANS_MAX)
		return ina_explain(error, -EINVAL, "it must have 1 to %d jobs",
				   PLANS_MAX);
	for (u32 i = 0; i < count; i++) {
		fresh[i] = plan_parse(json_array_get(documents, i), error);
		if (fresh[i])
			continue;
		while (i--)
			plan_free(fresh[i]);
		return -EINVAL;
	}
	for (u32 i = 0; i < count; i++)
		forget_hosts(json_object_get(fresh[i]->document, "hosts"));
	for (u32 i = 0; i < count; i++)
		hold(fresh[i]);
	save();
	return 0;
}

u32 plans_withdraw(json_t *hosts)
{
	u32 count = forget_hosts(hosts);

	if (count) {
		log_info("withdrew %u of %u plans", count, count + plan_count);
		save();
	}
	return count;
}

void plans_start(void)
{
	char error[INA_ERROR_BYTES] = "it is not a file of this version";
	struct stat status;
	json_t *file;

	snprintf(path, sizeof(path), "%s.plans", config.socket);
	if (lstat(path, &status))
		return;
	/*
	 * Applying a plan needs the cluster key, so trust no file that others can
	 * write.
	 */
	if (!S_ISREG(status.st_mode) || status.st_mode & 0002 ||
	    (status.st_uid && status.st_uid != geteuid())) {
		log_info(
			"ignored the plans in %s: it is not a file of inad's own",
			path);
		return;
	}
	file = json_load_file(path, 0, NULL);
	if (json_integer_value(json_object_get(file, "version")) !=
		    FILE_VERSION ||
	    plans_apply(json_object_get(file, "plans"), error))
		log_info("ignored the plans in %s: %s", path, error);
	json_decref(file);
}
