/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The default policy. */
#ifndef INA_PLAN_PLACE_POLICY_DEFAULT_H
#define INA_PLAN_PLACE_POLICY_DEFAULT_H

#include <plan/place/search/attempt.h>

/**
 * place_by_default() - place a job of whole GPUs by the default policy
 * @attempt: the search in progress
 *
 * Return: a sentence on the rule that it followed.
 */
const char *place_by_default(struct attempt *attempt);

#endif /* INA_PLAN_PLACE_POLICY_DEFAULT_H */
