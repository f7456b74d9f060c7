// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* A cluster by itself, with the rates of its links. */
#include <math.h>
#include <stdlib.h>

#include <plan/cluster/summary.h>

#include "cluster.h"
#include "summary.h"

#define RATES_DRAWN 48

#define RATED "#777"

void cluster_summary_draw(FILE *out, const struct cluster *cluster)
{
	static const struct cluster_mark legend[] = {
		{ CLUSTER_MERGING, "switch endpoint" },
		{ RATED, "link, in Gbit/s" },
	};
	struct cluster_mark *links =
		must_alloc(cluster->link_count, sizeof(*links));
	char *line = cluster_summary_headline(cluster);
	bool few = cluster->link_count <= RATES_DRAWN;
	char rates[RATES_DRAWN][16];

	for (u32 i = 0; few && i < cluster->link_count; i++) {
		snprintf(rates[i], sizeof(*rates), "%g",
			 cluster->links[i].gbps);
		if (isfinite(cluster->links[i].gbps))
			links[i] = (struct cluster_mark){ RATED, rates[i] };
	}
	cluster_draw(out, cluster,
		     &(struct cluster_drawing){ .title = "Cluster",
						.subtitle = line,
						.links = links,
						.legend = legend,
						.legend_count = 1 + few });
	free(line);
	free(links);
}
