// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dlfcn.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/cluster.h>
#include <util/macros.h>

#include "lp.h"

/* CLP takes anything above 1e27 for infinity. */
#define UNBOUNDED 1e30

struct lp_row {
	double least, most;
	u32 entry; /* its latest, plus one */
};

struct lp_column {
	double cost, most;
	u32 first_entry;
};

struct lp_entry {
	u32 row;
	double value;
};

u32 lp_row(struct lp *lp, double least, double most)
{
	*plan_append(lp->rows, lp->row_count) =
		(struct lp_row){ fmax(least, -UNBOUNDED), fmin(most, UNBOUNDED),
				 0 };
	return lp->row_count - 1;
}

u32 lp_column(struct lp *lp, double cost, double most)
{
	*plan_append(lp->columns, lp->column_count) =
		(struct lp_column){ cost, fmin(most, UNBOUNDED),
				    lp->entry_count };
	return lp->column_count - 1;
}

void lp_add(struct lp *lp, u32 row, double value)
{
	if (row == CLUSTER_NONE || !value)
		return;
	if (lp->rows[row].entry <=
	    lp->columns[lp->column_count - 1].first_entry) {
		plan_append(lp->entries, lp->entry_count)->row = row;
		lp->rows[row].entry = lp->entry_count;
	}
	lp->entries[lp->rows[row].entry - 1].value += value;
}

void lp_free(struct lp *lp)
{
	free(lp->rows);
	free(lp->columns);
	free(lp->entries);
	free(lp->values);
	*lp = (struct lp){};
}

#ifdef CLP_LIBRARY
#include <Clp_C_Interface.h>

#define CLP_CALLS(X)       \
	X(newModel)        \
	X(deleteModel)     \
	X(setLogLevel)     \
	X(loadProblem)     \
	X(initialSolve) \
	X(primal)          \
	X(isProvenOptimal) \
	X(getColSolution)
#define CLP_POINTER(name) typeof(Clp_##name) *name;
#define CLP_FIND(name) found &= !!(clp.name = dlsym(library, "Clp_" #name));

/* Below this, presolving takes longer than solving. */
#define PRESOLVE_ROWS 500

static struct {
	CLP_CALLS(CLP_POINTER)
} clp;

static bool find_calls(void *library)
{
	bool found = true;

	CLP_CALLS(CLP_FIND);
	return found;
}

/* CLP brings libstdc++ and LAPACK, which no other command should wait for. */
int lp_load(char error[PLAN_ERROR_BYTES])
{
	void *library = dlopen(CLP_LIBRARY, RTLD_LAZY);

	if (library && find_calls(library))
		return 0;
	return plan_explain(
		error, -ENOPKG,
		"cannot load the LP solver (%s); install coinor-libclp1",
		dlerror());
}

/* One @field of each of the @count in @array, with room for one more. */
#define gather(type, array, count, field)                          \
	({                                                         \
		type *all = must_alloc((count) + 1, sizeof(type)); \
								   \
		for (u32 i = 0; i < (count); i++)                  \
			all[i] = (array)[i].field;                 \
		all;                                               \
	})

static void hand_over(const struct lp *lp, Clp_Simplex *model)
{
	CoinBigIndex *starts = gather(CoinBigIndex, lp->columns,
				      lp->column_count, first_entry);
	int *rows = gather(int, lp->entries, lp->entry_count, row);
	double *numbers[] = {
		gather(double, lp->entries, lp->entry_count, value),
		gather(double, lp->columns, lp->column_count, most),
		gather(double, lp->columns, lp->column_count, cost),
		gather(double, lp->rows, lp->row_count, least),
		gather(double, lp->rows, lp->row_count, most),
	};

	starts[lp->column_count] = lp->entry_count;
	clp.loadProblem(model, lp->column_count, lp->row_count, starts, rows,
			numbers[0], NULL, numbers[1], numbers[2], numbers[3],
			numbers[4]);
	for (u32 i = 0; i < ARRAY_SIZE(numbers); i++)
		free(numbers[i]);
	free(starts);
	free(rows);
}

bool lp_solve(struct lp *lp)
{
	Clp_Simplex *model = clp.newModel();
	bool solved;

	clp.setLogLevel(model, 0);
	hand_over(lp, model);
	if (lp->row_count < PRESOLVE_ROWS)
		clp.primal(model, 0);
	else
		clp.initialSolve(model);
	solved = clp.isProvenOptimal(model);
	lp->values = must_alloc(lp->column_count, sizeof(*lp->values));
	for (u32 i = 0; solved && i < lp->column_count; i++)
		lp->values[i] = fmax(clp.getColSolution(model)[i], 0);
	clp.deleteModel(model);
	return solved;
}
#else
int lp_load(char error[PLAN_ERROR_BYTES])
{
	return plan_explain(
		error, -ENOPKG,
		"ina was built without an LP solver; install coinor-libclp-dev and build it again");
}

bool lp_solve(struct lp *lp)
{
	return false;
}
#endif
