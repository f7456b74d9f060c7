// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <string.h>

#include <control/client.h>
#include <tools/operate/daemon.h>
#include <tools/operate/report.h>
#include <util/text.h>

#include "jobs.h"
#include "module.h"
#include "tenancy.h"

/* Finds the user of an administrator's job. False if @report has no such job. */
static bool admin_user(json_t *report, u32 *uid)
{
	json_t *job = json_array_get(json_object_get(report, "jobs"), 0);

	*uid = number_at(job, "uid");
	return job;
}

static bool module_knows(json_t *report, u32 uid)
{
	json_t *flow;
	size_t i;
	u32 admin;

	json_array_foreach(json_object_get(report, "flows"), i, flow)
		if (number_at(flow, "uid") == uid &&
		    !strcmp(text_at(flow, "owner"), "module"))
			return true;
	return admin_user(report, &admin) && admin == uid;
}

static int tell_inad(u32 number, u32 uid, const struct tenancy_change *change,
		     char error[INA_ERROR_BYTES])
{
	json_t *reply = inad_request(
		NULL,
		json_pack("{ss sI sI sb so}", "command", "tenancy", "job",
			  (json_int_t)number, "uid", (json_int_t)uid, "reset",
			  change->reset, "tenancy",
			  tenancy_to_json(&change->tenancy)),
		error);

	if (!reply)
		return inad_absent(errno) ? -ENODEV : -EIO;
	json_decref(reply);
	return 0;
}

int job_set_tenancy(u32 number, const struct tenancy_change *change,
		    char error[INA_ERROR_BYTES])
{
	/* There is no report on a switch, or for a job that has not started. */
	json_t *report = jobs_report(&number, error);
	u32 uid = change->uid;
	bool named = change->has_uid || admin_user(report, &uid);
	bool module = named && module_knows(report, uid);
	int err;

	json_decref(report);
	if (!named)
		return ina_explain(
			error, -EINVAL,
			"any user can pick the number %u; say whose job it is with --user",
			number);
	err = module ? module_set_tenancy(number, uid, change, error) : 0;
	err = err ?: tell_inad(number, uid, change, error);
	return module && err == -ENODEV ? 0 : err;
}
