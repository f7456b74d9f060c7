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

/**
 * lp_load() - load the solver's library; call it before lp_solve()
 * @error: gets the reason for a failure
 *
 * Return: 0 or -ENOPKG.
 */
int lp_load(char error[PLAN_ERROR_BYTES]);

/**
 * lp_row() - add a constraint
 * @lp: the program, which starts as zeros
 * @least: the row's lower bound; may be -INFINITY
 * @most: its upper bound; may be INFINITY
 *
 * Return: its index.
 */
u32 lp_row(struct lp *lp, double least, double most);

/**
 * lp_column() - add a variable that is at least 0
 * @lp: the program
 * @cost: its coefficient in the objective
 * @most: its upper bound; may be INFINITY
 *
 * Return: its index.
 */
u32 lp_column(struct lp *lp, double cost, double most);

/**
 * lp_add() - add to a coefficient of the latest column
 * @lp: the program
 * @row: its row; with CLUSTER_NONE nothing is added
 * @value: the amount
 */
void lp_add(struct lp *lp, u32 row, double value);

/**
 * lp_solve() - minimise the objective, and set the program's values
 * @lp: the program
 *
 * Return: whether it found the optimum.
 */
bool lp_solve(struct lp *lp);

/**
 * lp_free() - free a program, and leave it empty
 * @lp: the program
 */
void lp_free(struct lp *lp);

#endif /* INA_PLAN_ROUTE_LP_H */
