/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The commands that ina plan prints, quoted for a shell. */
#ifndef INA_TOOLS_CLI_PLAN_COMMANDS_H
#define INA_TOOLS_CLI_PLAN_COMMANDS_H

#include <plan/place/sbatch.h>

struct launch_request {
	const char *plan; /* the file, or NULL */
	const char *mpi; /* for srun's --mpi, or NULL */
	const char *key_file;
	u32 port; /* of the inads, or 0 */
	char **command;
};

/* Exits with status 2 if srun could not run @command once for each GPU. */
void launch_check_command(char **command);

/**
 * slurm_choose_mpi() - choose the MPI plugin for srun
 *
 * Return: "pmix" if this machine's Slurm has that and no other default; else NULL.
 */
const char *slurm_choose_mpi(void);

/* The caller frees these. */
char *launch_apply_line(const struct launch_request *request, bool sudo);
char *launch_line(const struct launch_request *request,
		  const struct sbatch_advice *advice);

#endif /* INA_TOOLS_CLI_PLAN_COMMANDS_H */
