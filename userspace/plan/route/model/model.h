/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A request as the planner sees it. Peers are the nodes that a hop may join:
 * the ranks' hosts and the switch endpoints. A limit is a capacity that load
 * counts against: of a link, a host's ingress or an endpoint's merging. Each
 * flow is answered by a result on the same path, so a link has the same load
 * both ways and is one limit. All rates are in the model's unit.
 *
 * build.c creates the model, model.c numbers the limits, hop.c finds those that
 * a hop uses, and ties.c finds the links that always carry the same hops.
 *
 * May use: plan/cluster, plan/route/network.
 */
#ifndef INA_PLAN_ROUTE_MODEL_MODEL_H
#define INA_PLAN_ROUTE_MODEL_MODEL_H

#include <plan/route/network.h>
#include <plan/route/request.h>

#define NO_PEER 0xffff
/* A limit of zero capacity, which a hop between unconnected peers uses. */
#define NO_PATH 0

struct use {
	u32 limit;
	float flows; /* the load for each flow on the hop */
};

struct hop {
	u16 *between; /* endpoints on its shortest paths, once asked for */
	u32 between_count;
	u32 use_count;
	struct use uses[];
};

struct peer {
	u32 node;
	bool is_endpoint;
	u32 merging; /* an endpoint's limit on merging */
	struct route_step *steps; /* each node's path to it */
	u16 *nearest; /* all endpoints, by distance */
};

struct model_job {
	u16 *workers;
	u32 worker_count, first_tree, tree_count, columns;
	u32 *ranks; /* by peer: an index among all jobs' ranks, or CLUSTER_NONE */
};

struct model_tree {
	u32 job;
	u16 reducer;
	bool reducer_works;
	u32 senders; /* workers but the reducer */
};

struct model {
	const struct cluster *cluster;
	enum route_routing routing;
	struct peer *peers;
	u16 *peer_of; /* by node */
	u16 *endpoints;
	struct model_job *jobs;
	struct model_tree *trees;
	u32 peer_count, endpoint_count, job_count, tree_count, rank_count;
	bool has_all_endpoints; /* of the cluster */
	u32 flow_count; /* pairs of a sender and a reducer */

	/* Rates are in this many Gbit/s, as the solver's tolerances are absolute. */
	double unit;
	double ceiling; /* a rate so high that it stands for no limit */
	double *capacities; /* limits are numbered as they come into use */
	u32 limit_count, limit_max;
	u32 *limit_of; /* by link, and then by host for its ingress */
	/* By link: the slowest of the links that always carry the same hops. */
	u32 *narrowest;

	u64 *tie_breaks;
	struct hop **hops;
	double *passing; /* scratch, by node */
	u64 random;
	u64 work; /* steps so far: the search's clock, the same on any machine */
};

/**
 * model_link_capacity() - get a link's spare rate in its busier direction
 * @model: from model_new()
 * @link: its index in the cluster
 *
 * Return: the rate.
 */
double model_link_capacity(const struct model *model, u32 link);

/**
 * model_node_capacity() - get the most that a node can receive
 * @model: from model_new()
 * @node: its index in the cluster
 *
 * Return: the sum of its links' capacities, or a host's ingress if that is less.
 */
double model_node_capacity(const struct model *model, u32 node);

u32 model_new_limit(struct model *model, double capacity);

/**
 * model_link_limit() - find a link's limit, numbering it on first use
 * @model: from model_new()
 * @link: its index in the cluster
 *
 * Return: the limit. For a host's only link, it covers the host's ingress too.
 */
u32 model_link_limit(struct model *model, u32 link);

/**
 * model_job_of() - the job that a tree belongs to
 * @model: the routing model
 * @tree: the tree's index
 */
static inline struct model_job *model_job_of(const struct model *model,
					     u32 tree)
{
	return &model->jobs[model->trees[tree].job];
}

/**
 * model_has_rank() - whether a peer has a rank of a tree's job
 * @model: the routing model
 * @tree: the tree's index
 * @peer: the peer's index
 */
static inline bool model_has_rank(const struct model *model, u32 tree, u16 peer)
{
	return model_job_of(model, tree)->ranks[peer] != CLUSTER_NONE;
}

/**
 * model_may_stop() - whether a peer can merge or relay in a tree
 * @model: the routing model
 * @tree: the tree's index
 * @peer: the peer's index, or NO_PEER
 *
 * Return: true for an endpoint that has no rank of the tree's job.
 */
static inline bool model_may_stop(const struct model *model, u32 tree, u16 peer)
{
	return peer != NO_PEER && model->peers[peer].is_endpoint &&
	       !model_has_rank(model, tree, peer);
}

/**
 * model_access_link() - a host's only link
 * @model: the routing model
 * @peer: the host's index among the peers
 *
 * Return: the link's index, or CLUSTER_NONE unless it has exactly one.
 */
static inline u32 model_access_link(const struct model *model, u16 peer)
{
	const struct cluster_node *node =
		&model->cluster->nodes[model->peers[peer].node];

	return node->link_count == 1 ? node->links[0] : CLUSTER_NONE;
}

/**
 * model_rack() - the node at the other end of a host's only link
 * @model: the routing model
 * @peer: the host's index among the peers
 *
 * Return: that node, or the host's own unless it has exactly one link.
 */
static inline u32 model_rack(const struct model *model, u16 peer)
{
	u32 link = model_access_link(model, peer),
	    node = model->peers[peer].node;

	return link == CLUSTER_NONE ?
		       node :
		       cluster_other_end(&model->cluster->links[link], node);
}

/**
 * model_random_below() - a pseudo-random number, from the request's seed
 * @model: the routing model
 * @limit: the exclusive upper bound
 */
static inline u32 model_random_below(struct model *model, u32 limit)
{
	model->random =
		model->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (model->random >> 32) * limit >> 32;
}

/**
 * model_random() - a pseudo-random number above 0 and below 1
 * @model: the routing model
 */
static inline double model_random(struct model *model)
{
	return (model_random_below(model, 1 << 30) + 0.5) / (1 << 30);
}

#endif /* INA_PLAN_ROUTE_MODEL_MODEL_H */
