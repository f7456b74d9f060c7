// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Lets mpirun and torchrun start ranks across the lab. Each host gets a name, and
 * the launcher gets its settings from the environment, where the user's own flags
 * and variables override them.
 */
#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <util/must.h>

#include "launcher.h"
#include "tools/lab/directory.h"

#define FOLDER LAB_DIR "/" LAB_LAUNCHER

/*
 * The launcher's replacement for ssh. The file named after a host holds its
 * node's name and its INA_ENGINE.
 */
static const char agent[] =
	"#!/bin/sh\n"
	"{ read -r node; read -r INA_ENGINE; } <\"" FOLDER "/$1\" || exit 255\n"
	"shift\n"
	"exec " FOLDER "/ina lab exec \"$node\" -- sh -c \"$*\"\n";

static const char *const mpirun_settings[][2] = {
	{ "OMPI_ALLOW_RUN_AS_ROOT", "1" },
	{ "OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1" },
	{ "OMPI_MCA_plm_rsh_agent", FOLDER "/agent" },
	{ "OMPI_MCA_plm_rsh_no_tree_spawn", "1" },
	/* Use the lab's hosts even inside a Slurm allocation. */
	{ "OMPI_MCA_plm", "rsh" },
	{ "OMPI_MCA_ras", "^slurm" },
	{ "OMPI_MCA_orte_tmpdir_base", FOLDER },
	{ "OMPI_MCA_btl_vader_backing_directory", FOLDER },
	{ "OMPI_MCA_pml", "ob1" },
	{ "OMPI_MCA_btl", "self,vader,tcp" },
	/* All hosts share the machine's few cores. */
	{ "OMPI_MCA_rmaps_base_oversubscribe", "1" },
	{ "OMPI_MCA_hwloc_base_binding_policy", "none" },
	{ "OMPI_MCA_mpi_yield_when_idle", "1" },
	/*
	 * Open MPI's daemons would all map one hwloc file at one address, and may
	 * crash.
	 */
	{ "OMPI_MCA_rtc", "^hwloc" },
	/* MPICH. Its ranks must keep their own host's INA_AGENT. */
	{ "HYDRA_LAUNCHER", "rsh" },
	{ "HYDRA_LAUNCHER_EXEC", FOLDER "/agent" },
	{ "HYDRA_RMK", "user" },
	{ "HYDRA_ENV", "none" },
	{ "UCX_TLS", "self,tcp" },
	{},
};

static void write_hosts(const struct lab *lab)
{
	FILE *all = directory_create(LAB_LAUNCHER, "hosts", 0644);
	FILE *machine = fopen("/etc/hosts", "re");
	int c;

	for (unsigned int host = 0; host < lab_hosts(lab->config); host++) {
		char *name = must_format("host%u", host);
		FILE *file = directory_create(LAB_LAUNCHER, name, 0644);

		fprintf(file, "%s\n%s\n", lab->node[host].name,
			lab_rank_engine(lab->config,
					host % lab->config->ranks));
		directory_close(file);
		file = directory_create(lab->node[host].name, "hostname", 0644);
		fprintf(file, "%s\n", name);
		directory_close(file);
		fprintf(all, "%s %s\n", lab->node[host].address, name);
		free(name);
	}
	while (machine && (c = getc(machine)) != EOF)
		putc(c, all);
	if (machine)
		fclose(machine);
	directory_close(all);
}

void launcher_prepare(const struct lab *lab)
{
	char *program = realpath("/proc/self/exe", NULL);
	FILE *file;

	if (!program || mkdir(FOLDER, 0755) || symlink(program, FOLDER "/ina"))
		err(1, "cannot make " FOLDER);
	free(program);
	file = directory_create(LAB_LAUNCHER, "agent", 0755);
	fputs(agent, file);
	directory_close(file);
	write_hosts(lab);
	if (mount(FOLDER "/hosts", "/etc/hosts", NULL, MS_BIND, NULL))
		err(1, "cannot show the lab's hosts in /etc/hosts");
}

/* Leaves the variable alone if the user has set it. Frees @value. */
static void set_default(const char *name, char *value)
{
	setenv(name, value, 0);
	free(value);
}

/*
 * Writes the host file of the job whose first host is @first, and names it in
 * @variable. @slots separates a host from its number of ranks.
 */
static void set_default_hostfile(const struct lab_config *config,
				 unsigned int first, const char *variable,
				 const char *slots)
{
	char *name = must_format("%s.%u", variable, first / config->ranks + 1);
	FILE *file = directory_create(LAB_LAUNCHER, name, 0644);

	for (unsigned int i = 0; i < lab_workers(config); i++)
		fprintf(file, "host%u%s%u\n", first + i, slots,
			lab_ranks_on(config, i));
	directory_close(file);
	set_default(variable, must_format(FOLDER "/%s", name));
	free(name);
}

static void set_for_mpirun(const struct lab_config *config, unsigned int first)
{
	set_default_hostfile(config, first, "OMPI_MCA_orte_default_hostfile",
			     " slots=");
	set_default_hostfile(config, first, "HYDRA_HOST_FILE", ":");
	for (size_t i = 0; mpirun_settings[i][0]; i++)
		setenv(mpirun_settings[i][0], mpirun_settings[i][1], 0);
}

/* torchrun takes the default of each flag from a variable PET_FLAG. */
static void set_for_torchrun(const struct lab *lab, unsigned int host)
{
	unsigned int index = host % lab->config->ranks;

	set_default("PET_NNODES", must_format("%u", lab_workers(lab->config)));
	set_default("PET_NODE_RANK", must_format("%u", index));
	set_default("PET_NPROC_PER_NODE",
		    must_format("%u", lab_ranks_on(lab->config, index)));
	set_default("PET_MASTER_ADDR", must_format("host%u", host - index));
	/*
	 * PyTorch 1.13 cannot parse its own defaults for these under Python 3.11.
	 * The values affect only the output of a host's tenth rank.
	 */
	setenv("PET_REDIRECTS", "9:1", 0);
	setenv("PET_TEE", "9:1", 0);
}

void launcher_set_environment(const struct lab *lab, unsigned int host)
{
	/* libina would prefer these to the launcher's own variables. */
	unsetenv("INA_RANK");
	unsetenv("INA_WORLD_SIZE");
	if (lab->config->launcher == LAB_LAUNCHER_MPIRUN)
		set_for_mpirun(lab->config, host);
	else
		set_for_torchrun(lab, host);
}
