/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The checks of a plan's trees. */
#ifndef INA_PLAN_ROUTE_CHECK_TREES_H
#define INA_PLAN_ROUTE_CHECK_TREES_H

#include "checker.h"

/* Follows each worker's flow to each reducer. Fills @hops and @merging. */
int check_trees(struct checker *checker);

/* Returns -E2BIG if a host has hops with more than INA_ENDPOINTS_MAX endpoints. */
int check_endpoint_counts(struct checker *checker);

#endif /* INA_PLAN_ROUTE_CHECK_TREES_H */
