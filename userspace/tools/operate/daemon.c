// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>

#include <control/client.h>

#include "daemon.h"

json_t *ask_inad(const char *command, char error[INA_ERROR_BYTES])
{
	return inad_request(NULL, json_pack("{ss}", "command", command), error);
}

bool inad_absent(int err)
{
	return err == ENOENT || err == ECONNREFUSED;
}

static bool has_role(const json_t *status, const char *role)
{
	return json_object_get(json_object_get(status, "config"), role);
}

json_t *switch_report(char error[INA_ERROR_BYTES])
{
	json_t *status = ask_inad("status", error), *report = NULL, *merging;

	if (!status)
		return NULL;
	merging = has_role(status, "switch") ? ask_inad("switch", error) :
					       json_null();
	if (merging)
		report = json_pack("{so sO? sO? sO? sO?}", "switch", merging,
				   "plans", json_object_get(status, "plans"),
				   "parent", json_object_get(status, "parent"),
				   "endpoints",
				   json_object_get(status, "endpoints"),
				   "interfaces",
				   json_object_get(status, "interfaces"));
	json_object_set(report, "names", json_object_get(status, "names"));
	json_decref(status);
	return report;
}
