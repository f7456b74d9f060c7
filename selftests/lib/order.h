/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A plain model of the order in which native floats are added. */
#ifndef INA_SELFTESTS_ORDER_H
#define INA_SELFTESTS_ORDER_H

#include "values.h"

/* The value of @type that is nearest to @value, with ties to even. */
long double float_round(enum ina_type type, long double value);

/*
 * Whether @result has the very bits of adding each host's ranks in order, and
 * then the hosts. Without @t->hosts the ranks are apart. For up to 8 ranks.
 * Prints the first value that differs. It checks only native sums and means, and
 * no element of a mean whose sum overflows on the way.
 */
bool tensor_is_ordered_sum(const struct tensor *t, const void *result);

#endif /* INA_SELFTESTS_ORDER_H */
