// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * InArt's controller sets each flow's path. Under ROUTE_ANY only a relay can do
 * that, so each hop with several paths gets one, where an endpoint is free to.
 */
#include "inart.h"

/* Tried when none on the fixed route will do. */
#define RANDOM_RELAYS 8

static bool try_relay(struct editor *editor, u32 tree, u16 site, u16 relay)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	struct model *model = editor->model;
	u16 parent = vertices[site].parent;

	if (!model_may_stop(model, tree, relay) || relay == parent ||
	    model_has_ties(model, site, relay) ||
	    model_has_ties(model, relay, parent))
		return false;
	if (!vertices[relay].flows)
		editor_place(editor, tree, relay, parent, false);
	if (vertices[relay].merges || vertices[relay].parent != parent)
		return false;
	editor_move(editor, tree, site, relay);
	editor_keep(editor);
	return true;
}

static void pin_hop(struct editor *editor, u32 tree, u16 site, u16 parent)
{
	struct model *model = editor->model;
	const struct route_step *steps = model_steps(model, parent);
	u32 node = model->sites[site].node;

	while (steps[node].link != CLUSTER_NONE) {
		node = cluster_other_end(
			&model->cluster->links[steps[node].link], node);
		if (try_relay(editor, tree, site, model->site_of[node]))
			return;
	}
	for (u32 i = 0; i < RANDOM_RELAYS; i++)
		if (try_relay(editor, tree, site,
			      inart_any_between(model, tree, site, parent)))
			return;
}

void inart_pin(struct editor *editor, u32 tree)
{
	const struct vertex *vertices = editor_tree(editor, tree);

	for (u32 site = 0; site < editor->model->site_count; site++)
		if (vertices[site].flows &&
		    model_has_ties(editor->model, site, vertices[site].parent))
			pin_hop(editor, tree, site, vertices[site].parent);
}
