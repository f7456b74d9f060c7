/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the user has asked of ina doctor. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_OPTIONS_H
#define INA_TOOLS_OPERATE_DOCTOR_OPTIONS_H

#include <plan/cluster/hostlist.h>
#include <core/types.h>

struct doctor_options {
	const char *config_file; /* inad's, or NULL to find it */
	/* The other hosts; NULL for those that have joined this one's endpoints. */
	const struct hostlist *hosts;
	u32 measure_ms; /* for each round; 0: no rate is measured */
};

#endif /* INA_TOOLS_OPERATE_DOCTOR_OPTIONS_H */
