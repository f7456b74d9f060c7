/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
#ifndef INA_FUZZ_RACKS_H
#define INA_FUZZ_RACKS_H

#include <plan/cluster/cluster.h>

/* The hosts w1 to w4, of 8 GPUs each, under leaf1, leaf2, spine1 and spine2. */
const struct cluster *two_racks(void);

#endif /* INA_FUZZ_RACKS_H */
