/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Kubernetes' nodes as hosts, less the resources that their pods request. */
#ifndef INA_PLAN_CLUSTER_KUBERNETES_NODES_H
#define INA_PLAN_CLUSTER_KUBERNETES_NODES_H

#include <plan/cluster/reader.h>

/**
 * kube_read_nodes() - add Kubernetes' nodes as hosts
 * @reader: the cluster being read, and the position for errors
 * @nodes: from kube_objects()
 *
 * Return: 0 or -EINVAL.
 */
int kube_read_nodes(struct cluster_reader *reader, const json_t *nodes);

/**
 * kube_take_pods() - subtract the pods' requests from what their hosts have free
 * @reader: the cluster being read, and the position for errors
 * @pods: from kube_objects()
 *
 * Return: 0 or -EINVAL.
 */
int kube_take_pods(struct cluster_reader *reader, const json_t *pods);

#endif /* INA_PLAN_CLUSTER_KUBERNETES_NODES_H */
