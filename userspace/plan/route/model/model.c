// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The capacities of links and nodes, and the numbering of limits. */
#include <math.h>

#include "model.h"

double model_link_capacity(const struct model *model, u32 index)
{
	const struct cluster_link *link = &model->cluster->links[index];

	return fmax(fmin(cluster_spare_gbps(link, link->ends[0]),
			 cluster_spare_gbps(link, link->ends[1])),
		    0) /
	       model->unit;
}

double model_node_capacity(const struct model *model, u32 index)
{
	const struct cluster_node *node = &model->cluster->nodes[index];
	double sum = 0;

	for (u32 i = 0; i < node->link_count; i++)
		sum += model_link_capacity(model, node->links[i]);
	return node->is_switch ? sum :
				 fmin(sum, node->ingress_gbps / model->unit);
}

u32 model_new_limit(struct model *model, double capacity)
{
	model->capacities[model->limit_count] = capacity;
	return model->limit_count++;
}

u32 model_link_limit(struct model *model, u32 link)
{
	const struct cluster *cluster = model->cluster;
	double capacity;

	if (model->limit_of[link])
		return model->limit_of[link];
	capacity = model_link_capacity(model, link);
	for (u32 i = 0; i < 2; i++) {
		u32 end = cluster->links[link].ends[i];

		if (cluster->nodes[end].link_count == 1)
			capacity =
				fmin(capacity, model_node_capacity(model, end));
	}
	model->limit_of[link] = model_new_limit(model, capacity);
	return model->limit_of[link];
}
