/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The check of the path that each hop takes. */
#ifndef INA_PLAN_ROUTE_CHECK_PATHS_H
#define INA_PLAN_ROUTE_CHECK_PATHS_H

#include "checker.h"

/* Compares the paths with the network's routes. Fills @links and @ingress. */
int check_paths(struct checker *checker);

#endif /* INA_PLAN_ROUTE_CHECK_PATHS_H */
