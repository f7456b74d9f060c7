// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Both things called a profile: a model's layers, and a host's measured paths. */
#include <hwloc.h>
#include <math.h>
#include <plan/path/profile.h>
#include <tools/sim/front/profile.h>

#include "files.h"

/* Reading this machine would take most of the time. */
int __wrap_hwloc_topology_load(hwloc_topology_t topology)
{
	return -1;
}

static void read_layers(void)
{
	struct study *study = study_new();
	struct study_job *job = study_add_job(study, "job");
	char error[INA_ERROR_BYTES] = "";

	if (profile_read("0", job, error))
		MUST_EXPLAIN(error);
	else
		MUST(job->layers && job->layers <= STUDY_LAYERS_MAX);
	study_free(study);
}

static void read_paths(void)
{
	static const char xml[] =
		"<system><cpu><pci><gpu dev='0'/></pci><pci><gpu dev='1'/></pci></cpu></system>";
	static struct path_host *host;
	struct path_hop hop = { .from = 1, .to = 2 };
	char error[PLAN_ERROR_BYTES] = "";
	struct path_meter *meter;
	double gbps;

	host = host ?: path_host_parse("host", xml, error);
	meter = path_profile_open(host, NULL, "0", error);
	if (!meter) {
		MUST_EXPLAIN(error);
		return;
	}
	if (!meter->measure(meter, &hop, 1, &gbps, error))
		MUST(isfinite(gbps) && gbps >= 0);
	meter->close(meter);
}

bool fuzz(struct input *input)
{
	files_mount(input);
	if (input->size && *input->data == '{')
		read_paths();
	else
		read_layers();
	files_unmount();
	return true;
}
