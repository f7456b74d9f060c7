// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <plan/launch.h>
#include <util/must.h>

#include "environment.h"
#include "key.h"

#define LAB_ROOT_PORT 23002

void environment_set(const char *name, char *value)
{
	setenv(name, value, 1);
	free(value);
}

static unsigned int job_size(const struct lab_config *config)
{
	return lab_ranks_before(config, lab_workers(config));
}

void environment_set_job(const struct lab *lab, unsigned int job)
{
	const char *root = lab->node[job * lab->config->ranks].address;
	char key[INA_KEY_BYTES + 1];

	key_generate(key, sizeof(key));
	setenv("INA_KEY", key, 1);
	if (lab->config->jobs > 1)
		environment_set("INA_JOB", must_format("%u", job + 1));
	setenv("INA_LAB", LAB_DIR, 1);
	environment_set("INA_WORLD_SIZE",
			must_format("%u", job_size(lab->config)));
	if (lab->config->dedicated)
		environment_set("INA_REDUCERS",
				must_format("%u", lab->config->dedicated));
	environment_set("INA_ROOT",
			must_format(lab->config->ipv6 ? "[%s]:%d" : "%s:%d",
				    root, LAB_ROOT_PORT));
}

void environment_set_pytorch(const struct lab *lab, unsigned int host,
			     unsigned int local_rank)
{
	const struct lab_config *config = lab->config;
	unsigned int index = host % config->ranks;
	unsigned int rank = lab_ranks_before(config, index) + local_rank;

	/* Programs use LOCAL_RANK as the GPU's index, and a plan leaves one visible. */
	if (config->launch && config->launch->ranks[rank].gpu >= 0)
		local_rank = 0;
	environment_set("RANK", must_format("%u", rank));
	environment_set("WORLD_SIZE", must_format("%u", job_size(config)));
	environment_set("LOCAL_RANK", must_format("%u", local_rank));
	environment_set("LOCAL_WORLD_SIZE",
			must_format("%u", lab_ranks_on(config, index)));
	setenv("MASTER_ADDR", lab->node[host - index].address, 1);
	setenv("MASTER_PORT", "29500", 1);
	/* Gloo would otherwise resolve the host name, which is the machine's. */
	setenv("GLOO_SOCKET_IFNAME", "eth0", 1);
}
