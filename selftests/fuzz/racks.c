// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "fuzz.h"
#include "racks.h"

const struct cluster *two_racks(void)
{
	static const struct cluster_source source = {
		"racks", "NodeName=w[1-4] Gres=gpu:8\n"
			 "SwitchName=leaf1 Nodes=w[1-2]\n"
			 "SwitchName=leaf2 Nodes=w[3-4]\n"
			 "SwitchName=spine1 Switches=leaf[1-2]\n"
			 "SwitchName=spine2 Switches=leaf[1-2]\n"
	};
	static struct cluster *cluster;
	char *aggregate = "leaf[1-2],spine[1-2]=400";
	const struct cluster_extras extras = { 100, 40, 0, &aggregate, 1 };
	char error[PLAN_ERROR_BYTES];

	cluster = cluster ?: cluster_read(&source, 1, &extras, error);
	MUST(cluster);
	return cluster;
}
