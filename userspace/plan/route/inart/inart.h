/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * InArt, a baseline in which each flow is merged at most once. shares.c is its
 * first phase. Its second is a linear relaxation (routes.c, program.c) that is
 * rounded at random. pin.c adds the relays that hold flows to the chosen paths.
 *
 * May use: plan/cluster, plan/route/model, plan/route/forest, plan/route/lp.
 */
#ifndef INA_PLAN_ROUTE_INART_INART_H
#define INA_PLAN_ROUTE_INART_INART_H

#include <plan/route/forest/editor.h>

/**
 * inart_share() - run the first phase
 * @model: from model_new()
 * @forest: gets the shares, and the rates that they are expected to give
 */
void inart_share(struct model *model, struct forest *forest);

/**
 * inart_relax() - solve the second phase's linear relaxation
 * @model: from model_new()
 * @forest: after inart_share()
 *
 * Return: the solution, or NULL if the program is too large or has none.
 */
struct relaxation *inart_relax(struct model *model,
			       const struct forest *forest);

/**
 * inart_round() - draw a forest at random from the relaxed solution
 * @editor: from editor_new()
 * @relaxation: from inart_relax()
 * @forest: gets the trees, shares and rates
 */
void inart_round(struct editor *editor, const struct relaxation *relaxation,
		 struct forest *forest);

/**
 * inart_free() - free a relaxed solution
 * @relaxation: may be NULL
 */
void inart_free(struct relaxation *relaxation);

#endif /* INA_PLAN_ROUTE_INART_INART_H */
