/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Building a forest greedily, as ATP does. */
#ifndef INA_PLAN_ROUTE_FIRST_FIT_H
#define INA_PLAN_ROUTE_FIRST_FIT_H

#include "forest/editor.h"

/*
 * Merges each flow at the first switch on its route that has spare capacity,
 * and with @again the merged flow too. Keeps @forest's shares, and sets its
 * rates. @bound is the highest rate to try.
 */
void first_fit(struct editor *editor, struct forest *forest, bool again,
	       double bound);

#endif /* INA_PLAN_ROUTE_FIRST_FIT_H */
