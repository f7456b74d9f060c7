/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Paths and hops between peers. Each is computed when it is first asked for,
 * and kept in the model.
 */
#ifndef INA_PLAN_ROUTE_MODEL_HOP_H
#define INA_PLAN_ROUTE_MODEL_HOP_H

#include "model.h"

/**
 * model_steps() - get every node's shortest path to a peer
 * @model: from model_new()
 * @peer: the peer
 *
 * Return: an array by node, which the model owns.
 */
const struct route_step *model_steps(struct model *model, u16 peer);

/**
 * model_make_hop() - compute the limits that a hop uses; model_hop() caches this
 * @model: from model_new()
 * @a: one peer
 * @b: the other
 *
 * Return: the hop, which the model owns.
 */
struct hop *model_make_hop(struct model *model, u16 a, u16 b);

/**
 * model_between() - find the endpoints on the shortest paths of a hop
 * @model: from model_new()
 * @a: one peer
 * @b: the other
 *
 * Return: the hop, with its list of those filled in.
 */
const struct hop *model_between(struct model *model, u16 a, u16 b);

/**
 * model_nearest() - sort the endpoints by their distance from a peer
 * @model: from model_new()
 * @peer: the peer
 *
 * Return: an array of all endpoints, which the model owns.
 */
const u16 *model_nearest(struct model *model, u16 peer);

/**
 * model_hop() - the hop between two peers, made on first use
 * @model: the routing model
 * @a: the peer that sends
 * @b: the peer that receives
 */
static inline struct hop *model_hop(struct model *model, u16 a, u16 b)
{
	return model->hops[a * model->peer_count + b] ?:
		       model_make_hop(model, a, b);
}

/**
 * model_has_ties() - whether a hop has several shortest paths
 * @model: the routing model
 * @a: the peer that sends
 * @b: the peer that receives
 */
static inline bool model_has_ties(struct model *model, u16 a, u16 b)
{
	return model_steps(model, b)[model->peers[a].node].paths > 1;
}

#endif /* INA_PLAN_ROUTE_MODEL_HOP_H */
