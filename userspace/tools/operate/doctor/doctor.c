// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdarg.h>

#include "doctor.h"

#define FINDING_BYTES 1024

static const char *const level_names[] = { "ok", "note", "broken" };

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

void found(struct doctor *doctor, enum level level, const char *format, ...)
{
	char text[FINDING_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	json_array_append_new(doctor->findings,
			      json_pack("{ss ss so sn}", "check", doctor->check,
					"level", level_names[level], "text",
					text_or_null(text), "cure"));
}

void cure(struct doctor *doctor, const char *format, ...)
{
	size_t count = json_array_size(doctor->findings);
	char text[FINDING_BYTES];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	put(json_array_get(doctor->findings, count - 1), "cure",
	    text_or_null(text));
}

json_t *named_in(const json_t *object, const char *list, const char *name)
{
	json_t *each;
	size_t i;

	json_array_foreach(json_object_get(object, list), i, each)
		if (!strcmp(text_at(each, "name"), name))
			return each;
	return NULL;
}

static void consult_inad(struct doctor *doctor)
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
	json_t *finding;
	int broken = 0;
	size_t i;

	consult_inad(&doctor);
	for (i = 0; i < ARRAY_SIZE(checks); i++) {
		doctor.check = checks[i].name;
		checks[i].run(&doctor);
	}
	json_decref(doctor.status);
	inventory_free(&doctor.inventory);
	json_array_foreach(doctor.findings, i, finding)
		broken +=
			!strcmp(text_at(finding, "level"), level_names[BROKEN]);
	return json_pack("{si so so*}", "broken", broken, "findings",
			 doctor.findings, "rates", doctor.rates);
}
