// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What mpirun and torchrun need to start ranks across the lab: hosts with names
 * of their own, and settings in the environment. Their flags override those.
 */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/stat.h>
#include <unistd.h>

#include <util/macros.h>

#include "internal.h"

#define FOLDER LAB_DIR "/" LAB_LAUNCHER

/* Stands in for ssh. A host's file holds its node and its INA_ENGINE. */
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
	/* Within a Slurm job too, the hosts are the lab's. */
	{ "OMPI_MCA_plm", "rsh" },
	{ "OMPI_MCA_ras", "^slurm" },
	{ "OMPI_MCA_orte_tmpdir_base", FOLDER },
	{ "OMPI_MCA_btl_vader_backing_directory", FOLDER },
	{ "OMPI_MCA_pml", "ob1" },
	{ "OMPI_MCA_btl", "self,vader,tcp" },
	/* All hosts have the same few cores. */
	{ "OMPI_MCA_rmaps_base_oversubscribe", "1" },
	{ "OMPI_MCA_hwloc_base_binding_policy", "none" },
	{ "OMPI_MCA_mpi_yield_when_idle", "1" },
	/* Its daemons would map one file at one address, and may crash. */
	{ "OMPI_MCA_rtc", "^hwloc" },
	/* MPICH. Its ranks must keep their own host's INA_AGENT. */
	{ "HYDRA_LAUNCHER", "rsh" },
	{ "HYDRA_LAUNCHER_EXEC", FOLDER "/agent" },
	{ "HYDRA_RMK", "user" },
	{ "HYDRA_ENV", "none" },
	{ "UCX_TLS", "self,tcp" },
	{},
};

enum lab_launcher lab_launcher_of(char *const *command)
{
	static const struct {
		const char *name;
		enum lab_launcher launcher;
	} programs[] = {
		{ "mpirun", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec", LAB_LAUNCHER_MPIRUN },
		{ "mpirun.openmpi", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec.openmpi", LAB_LAUNCHER_MPIRUN },
		{ "mpirun.mpich", LAB_LAUNCHER_MPIRUN },
		{ "mpiexec.mpich", LAB_LAUNCHER_MPIRUN },
		{ "torchrun", LAB_LAUNCHER_TORCHRUN },
		{ "torch.distributed.run", LAB_LAUNCHER_TORCHRUN },
	};

	for (; *command; command++)
		for (size_t i = 0; i < ARRAY_SIZE(programs); i++)
			if (!strcmp(basename(*command), programs[i].name))
				return programs[i].launcher;
	return LAB_LAUNCHER_NONE;
}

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

void launcher_name_host(const char *node)
{
	char *path = must_format(LAB_DIR "/%s/hostname", node), name[16];
	FILE *file = fopen(path, "re");

	free(path);
	if (!file)
		return;
	if (!fgets(name, sizeof(name), file) || unshare(CLONE_NEWUTS) ||
	    sethostname(name, strcspn(name, "\n")))
		err(1, "cannot give %s its name", node);
	fclose(file);
}

static void suggest(const char *name, char *value)
{
	setenv(name, value, 0);
	free(value);
}

/* @slots stands between a host's name and its number of ranks. */
static void suggest_hostfile(const struct lab_config *config,
			     unsigned int first, const char *variable,
			     const char *slots)
{
	char *name = must_format("%s.%u", variable, first / config->ranks + 1);
	FILE *file = directory_create(LAB_LAUNCHER, name, 0644);

	for (unsigned int i = 0; i < lab_workers(config); i++)
		fprintf(file, "host%u%s%u\n", first + i, slots,
			lab_ranks_on(config, i));
	directory_close(file);
	suggest(variable, must_format(FOLDER "/%s", name));
	free(name);
}

static void set_for_mpirun(const struct lab_config *config, unsigned int first)
{
	suggest_hostfile(config, first, "OMPI_MCA_orte_default_hostfile",
			 " slots=");
	suggest_hostfile(config, first, "HYDRA_HOST_FILE", ":");
	for (size_t i = 0; mpirun_settings[i][0]; i++)
		setenv(mpirun_settings[i][0], mpirun_settings[i][1], 0);
}

/* torchrun takes the default of each flag from a variable PET_FLAG. */
static void set_for_torchrun(const struct lab *lab, unsigned int host)
{
	unsigned int index = host % lab->config->ranks;

	suggest("PET_NNODES", must_format("%u", lab_workers(lab->config)));
	suggest("PET_NODE_RANK", must_format("%u", index));
	suggest("PET_NPROC_PER_NODE",
		must_format("%u", lab_ranks_on(lab->config, index)));
	suggest("PET_MASTER_ADDR", must_format("host%u", host - index));
	/*
	 * Version 1.13 cannot read its own default for these under Python 3.11.
	 * These only mark the output of a host's tenth rank.
	 */
	setenv("PET_REDIRECTS", "9:1", 0);
	setenv("PET_TEE", "9:1", 0);
}

void launcher_set_environment(const struct lab *lab, unsigned int host)
{
	/* libina would take these before the launcher's own. */
	unsetenv("INA_RANK");
	unsetenv("INA_WORLD_SIZE");
	if (lab->config->launcher == LAB_LAUNCHER_MPIRUN)
		set_for_mpirun(lab->config, host);
	else
		set_for_torchrun(lab, host);
}
