/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A placement as what Kubernetes pods must request. */
#ifndef INA_PLAN_PLACE_REQUESTS_H
#define INA_PLAN_PLACE_REQUESTS_H

#include "place.h"

/**
 * place_pod_requests() - one pod for each host of a placement
 * @cluster: the placement's
 * @job: the placement's
 * @placement: from place()
 *
 * Return: a new list of {"node", "limits", "annotations"}, or NULL if a host
 * was not read from Kubernetes.
 */
json_t *place_pod_requests(const struct cluster *cluster,
			   const struct place_job *job,
			   const struct placement *placement);

#endif /* INA_PLAN_PLACE_REQUESTS_H */
