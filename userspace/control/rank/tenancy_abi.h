/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A job's tenancy as joins carry it. tenancy.h has the functions. */
#ifndef INA_CONTROL_RANK_TENANCY_ABI_H
#define INA_CONTROL_RANK_TENANCY_ABI_H

#include <core/types.h>

enum tenancy_key {
	TENANCY_WEIGHT,
	TENANCY_QUOTA,
	TENANCY_PRIORITY_MAX,
	TENANCY_KEYS
};

/* A value that is not given is 0. */
struct tenancy {
	u32 given; /* a bit for each key */
	u32 value[TENANCY_KEYS];
};

#endif /* INA_CONTROL_RANK_TENANCY_ABI_H */
