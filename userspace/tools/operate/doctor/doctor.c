// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include <errno.h>

#include <core/tunables.h>
#include <tools/operate/daemon.h>
#include <tools/operate/local/tunables.h>
#include <tools/operate/remote/inventory.h>
#include <util/macros.h>

#include "doctor.h"
#include "endpoints.h"
#include "finding.h"
#include "firewall.h"
#include "flows.h"
#include "hosts.h"
#include "inad.h"
#include "interfaces.h"
#include "kernel.h"
#include "rates.h"

/* In this order: later checks use what earlier ones leave in struct doctor. */
static const struct {
	const char *name;
	void (*run)(struct doctor *doctor);
} checks[] = {
	{ "kernel", check_kernel },	{ "module", check_module },
	{ "inad", check_inad },		{ "config", check_config },
	{ "xdp", check_xdp },		{ "interface", check_interfaces },
	{ "firewall", check_firewall }, { "endpoint", check_endpoints },
	{ "hosts", check_hosts },	{ "flow", check_flows },
	{ "rate", check_rates },
};

static void read_inad_status(struct doctor *doctor)
{
	struct ina_tunables tune = INA_TUNABLES_DEFAULT;
	char error[INA_ERROR_BYTES];
	json_t *config, *ports;

	doctor->status = ask_inad("status", doctor->inad_error);
	doctor->inad_errno = errno;
	config = json_object_get(doctor->status, "config");
	doctor->host = json_object_get(config, "host");
	doctor->merging = json_object_get(config, "switch");
	ports = json_object_get(config, "ports");
	if (ports) {
		tune.port_min = json_integer_value(json_array_get(ports, 0));
		tune.port_max = json_integer_value(json_array_get(ports, 1));
	} else if (tunables_load(&tune, error)) {
		tune = (struct ina_tunables)INA_TUNABLES_DEFAULT;
	}
	doctor->first_port = (u16)tune.port_min;
	doctor->last_port = (u16)tune.port_max;
}

json_t *doctor_report(const struct doctor_options *options)
{
	struct doctor doctor = { .findings = json_array(), .options = options };

	read_inad_status(&doctor);
	for (size_t i = 0; i < ARRAY_SIZE(checks); i++) {
		doctor.check = checks[i].name;
		checks[i].run(&doctor);
	}
	json_decref(doctor.status);
	inventory_free(&doctor.inventory);
	return json_pack("{si so so*}", "broken",
			 count_findings(&doctor, BROKEN), "findings",
			 doctor.findings, "rates", doctor.rates);
}
