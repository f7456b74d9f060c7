// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/ranks.h>

#include "openings.h"

static __thread struct ina_openings *current;

void ina_openings_begin(struct ina_openings *openings)
{
	pthread_mutex_init(&openings->lock, NULL);
	openings->first = NULL;
	current = openings;
}

void ina_openings_end(void)
{
	pthread_mutex_destroy(&current->lock);
	current = NULL;
}

void ina_openings_add(struct ina_owner *owner)
{
	if (!current)
		return;
	pthread_mutex_lock(&current->lock);
	owner->opening = current->first;
	current->first = owner;
	pthread_mutex_unlock(&current->lock);
}

void ina_openings_remove(struct ina_owner *owner)
{
	struct ina_owner **link;

	if (!current)
		return;
	pthread_mutex_lock(&current->lock);
	link = &current->first;
	while (*link && *link != owner)
		link = &(*link)->opening;
	if (*link)
		*link = owner->opening;
	pthread_mutex_unlock(&current->lock);
}

void ina_openings_cancel(struct ina_openings *openings)
{
	struct ina_ranks all;

	ina_ranks_fill(&all, INA_RANKS_MAX);
	pthread_mutex_lock(&openings->lock);
	for (struct ina_owner *at = openings->first; at; at = at->opening) {
		at->ops->abort(at);
		if (at->ops->forget)
			at->ops->forget(at, &all);
	}
	pthread_mutex_unlock(&openings->lock);
}
