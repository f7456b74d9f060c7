/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Linear programs, built column by column and minimised by CLP. */
#ifndef INA_PLAN_ROUTE_LP_H
#define INA_PLAN_ROUTE_LP_H

#include <plan/base.h>

struct lp {
	struct lp_row *rows;
	struct lp_column *columns;
	struct lp_entry *entries;
	u32 row_count, column_count, entry_count;
	double *values; /* of the columns, once solved */
};

/* Explains why there is no solver. The others need this to have succeeded. */
int lp_load(char error[PLAN_ERROR_BYTES]);

/* Each returns the new index. Bounds may be infinite; a column is at least 0. */
u32 lp_row(struct lp *lp, double least, double most);
u32 lp_column(struct lp *lp, double cost, double most);
/* Adds @value to the latest column's coefficient in @row, unless CLUSTER_NONE. */
void lp_add(struct lp *lp, u32 row, double value);

/* Whether it found the optimum. */
bool lp_solve(struct lp *lp);
void lp_free(struct lp *lp);

#endif /* INA_PLAN_ROUTE_LP_H */
