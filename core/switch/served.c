// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sets up a job's state for adding floats. */
#include <core/switch/served.h>

void ina_served_refresh(struct ina_served_job *job)
{
	const struct ina_switch_job *tables = &job->tables;
	struct ina_positions positions;

	ina_ranks_fill(&job->below, job->ranks);
	ina_ranks_keep(&job->below, &tables->members);
	ina_ranks_fill(&job->children, tables->neighbours);
	if (job->parent) {
		ina_ranks_drop(&job->below, &tables->behind[job->parent - 1]);
		ina_ranks_remove(&job->children, job->parent - 1);
	}
	job->adds = job->has_layout && !ina_ranks_empty(&job->below) &&
		    ina_layout_find(&job->layout, job->ranks, &job->below,
				    &positions);
}

void ina_served_set_layout(struct ina_served_job *job,
			   const struct ina_layout *layout)
{
	job->layout = *layout;
	job->has_layout = true;
	ina_served_refresh(job);
}

bool ina_served_take_layout(struct ina_served_job *job,
			    const struct ina_packet *packet, u32 len)
{
	if (job->has_layout || len != sizeof(packet->layout) || !job->ranks ||
	    packet->hdr.desc != job->ranks ||
	    !ina_layout_valid(&packet->layout, job->ranks))
		return false;
	ina_served_set_layout(job, &packet->layout);
	return true;
}

void ina_served_set_tables(struct ina_served_job *job,
			   const struct ina_switch_job *tables, u32 ranks,
			   u32 parent)
{
	job->tables = *tables;
	job->ranks = ranks;
	job->parent = parent;
	ina_served_refresh(job);
}

void ina_served_set_layouts(struct ina_served_job *job,
			    const struct ina_layout *layouts,
			    const struct ina_ranks *reducers)
{
	for (u32 rank = 0; rank < INA_RANKS_MAX; rank++)
		job->planned[rank] =
			ina_ranks_has(reducers, rank) ? &layouts[rank] : NULL;
}
