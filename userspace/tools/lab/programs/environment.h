/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The variables that tell a rank its job. Each call sets the caller's environment. */
#ifndef INA_TOOLS_LAB_PROGRAMS_ENVIRONMENT_H
#define INA_TOOLS_LAB_PROGRAMS_ENVIRONMENT_H

#include "tools/lab/topology/nodes.h"

/* Frees @value. */
void environment_set(const char *name, char *value);
/* What all ranks of @job share: a new key, the size and the root's address. */
void environment_set_job(const struct lab *lab, unsigned int job);
/* What torchrun would set, so that a PyTorch program can run without it. */
void environment_set_pytorch(const struct lab *lab, unsigned int host,
			     unsigned int local_rank);

#endif /* INA_TOOLS_LAB_PROGRAMS_ENVIRONMENT_H */
