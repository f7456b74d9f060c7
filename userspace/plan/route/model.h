/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A request as the search sees it. Sites are the nodes that a hop may join.
 * Each flow is answered by a result on the same path, so a link has the same
 * load both ways and is one limit.
 */
#ifndef INA_PLAN_ROUTE_MODEL_H
#define INA_PLAN_ROUTE_MODEL_H

#include "network.h"
#include "planner.h"

#define NO_SITE 0xffff
/* The limit, of zero, that a hop without a way is charged to. */
#define NO_WAY 0

struct use {
	u32 limit;
	float flows; /* for each flow of the hop */
};

struct hop {
	u16 *between; /* endpoints on its shortest paths, once asked for */
	u32 between_count;
	u32 use_count;
	struct use uses[];
};

struct site {
	u32 node;
	bool is_endpoint;
	u32 merging; /* an endpoint's limit */
	struct route_step *steps; /* toward it */
	u16 *nearest; /* all endpoints, by distance */
};

struct model_job {
	u16 *workers;
	u32 worker_count, first_tree, tree_count, columns;
	u32 *ranks; /* by site: an index among all jobs' ranks, or CLUSTER_NONE */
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
	struct site *sites;
	u16 *site_of; /* by node */
	u16 *endpoints;
	struct model_job *jobs;
	struct model_tree *trees;
	u32 site_count, endpoint_count, job_count, tree_count, rank_count;
	bool has_all_endpoints; /* of the cluster */
	u32 flow_count; /* pairs of a sender and a reducer */

	/* Rates are in this many Gbit/s, as the solver's tolerances are absolute. */
	double unit;
	double ceiling; /* a rate so high that it stands for none */
	double *capacities; /* limits are numbered as they come into use */
	u32 limit_count, limit_max;
	u32 *limit_of; /* by link, and then by host for its ingress */
	u32 *narrowest; /* by link: of those that always carry the same hops */

	u64 *tie_breaks;
	struct hop **hops;
	double *passing; /* scratch, by node */
	u64 random;
	u64 work; /* steps so far: the search's clock, the same on any machine */
};

struct model *model_new(const struct cluster *cluster,
			const struct route_request *request);
void model_free(struct model *model);

double model_link_capacity(const struct model *model, u32 link);
/* All that @node can take in: the sum of its links, and a host's ingress. */
double model_node_capacity(const struct model *model, u32 node);
u32 model_new_limit(struct model *model, double capacity);
/* For a host with one link, this holds its ingress too. */
u32 model_link_limit(struct model *model, u32 link);
/* Sets @narrowest for ROUTE_ANY. Otherwise each link stands for itself. */
void model_tie_links(struct model *model);

/* The way of every node toward @site. */
const struct route_step *model_steps(struct model *model, u16 site);
struct hop *model_make_hop(struct model *model, u16 a, u16 b);
const struct hop *model_between(struct model *model, u16 a, u16 b);
const u16 *model_nearest(struct model *model, u16 site);

static inline struct hop *model_hop(struct model *model, u16 a, u16 b)
{
	return model->hops[a * model->site_count + b] ?:
		       model_make_hop(model, a, b);
}

/* Whether the hop from @a to @b has several shortest paths. */
static inline bool model_has_ties(struct model *model, u16 a, u16 b)
{
	return model_steps(model, b)[model->sites[a].node].paths > 1;
}

static inline struct model_job *model_job_of(const struct model *model,
					     u32 tree)
{
	return &model->jobs[model->trees[tree].job];
}

static inline bool model_has_rank(const struct model *model, u32 tree, u16 site)
{
	return model_job_of(model, tree)->ranks[site] != CLUSTER_NONE;
}

static inline bool model_may_stop(const struct model *model, u32 tree, u16 site)
{
	return site != NO_SITE && model->sites[site].is_endpoint &&
	       !model_has_rank(model, tree, site);
}

/* A host's only link, or CLUSTER_NONE. */
static inline u32 model_access_link(const struct model *model, u16 site)
{
	const struct cluster_node *node =
		&model->cluster->nodes[model->sites[site].node];

	return node->link_count == 1 ? node->links[0] : CLUSTER_NONE;
}

/* The node at the other end of that link, or else the host itself. */
static inline u32 model_rack(const struct model *model, u16 site)
{
	u32 link = model_access_link(model, site),
	    node = model->sites[site].node;

	return link == CLUSTER_NONE ?
		       node :
		       cluster_other_end(&model->cluster->links[link], node);
}

static inline u32 model_below(struct model *model, u32 limit)
{
	model->random =
		model->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return (model->random >> 32) * limit >> 32;
}

/* Above 0 and below 1. */
static inline double model_chance(struct model *model)
{
	return (model_below(model, 1 << 30) + 0.5) / (1 << 30);
}

#endif /* INA_PLAN_ROUTE_MODEL_H */
