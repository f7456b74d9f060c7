/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Seeded problems for the route planner's tests and benchmark. */
#ifndef INA_BENCH_ROUTE_CASES_H
#define INA_BENCH_ROUTE_CASES_H

#include <plan/route/planner.h>

struct route_case {
	struct cluster *cluster;
	u32 *hosts; /* the workers, and then the reducers */
	struct route_demand job;
	struct route_request request;
};

/* The example of InArt's paper. */
struct route_case *route_case_paper(void);
/*
 * Hosts drawn from a fat tree with the paper's rates: links of 20, or if
 * @uneven of 10 to 30; ingress 20; switches of 9. No @reducers: the workers.
 */
struct route_case *route_case_fat_tree(u32 k, u32 workers, u32 reducers,
				       bool uneven, u32 seed);
/* As route_case_fat_tree(), from any cluster, which the case then owns. */
struct route_case *route_case_drawn(struct cluster *cluster, u32 workers,
				    u32 reducers, u32 seed);
/* As route_case_drawn(), with the cluster's first hosts. Both skip hosts that merge. */
struct route_case *route_case_packed(struct cluster *cluster, u32 workers,
				     u32 reducers, u32 seed);
/* Gives each link from half to one and a half times its rate. */
void route_case_vary_links(struct cluster *cluster, u32 seed);
/* Small enough for route_exhaustive(): a random mesh, or leaf-spine if @seed is odd. */
struct route_case *route_case_small(u32 seed);
/* A larger mesh: hosts with two links, hosts that merge, and links without a limit. */
struct route_case *route_case_irregular(u32 seed);
void route_case_free(struct route_case *problem);

/*
 * The best rate of all trees in any real shares, for up to three reducers. It
 * learns each tree's loads from the checker, and uses nothing of the planner.
 */
double route_exhaustive(const struct route_case *problem);

#endif /* INA_BENCH_ROUTE_CASES_H */
