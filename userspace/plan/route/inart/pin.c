// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * InArt's controller sets each flow's path. Under ROUTE_ANY only a relay can do
 * that, so each hop with several paths gets one, where an endpoint is free to.
 */
#include <plan/route/forest/editor.h>
#include <plan/route/model/hop.h>

#include "pin.h"

/* Tried when none on the fixed route will do. */
#define RANDOM_RELAYS 8

u16 inart_any_between(struct model *model, u32 tree, u16 a, u16 b)
{
	const struct hop *hop = model_between(model, a, b);
	u16 peer = hop->between_count ? hop->between[model_random_below(
						model, hop->between_count)] :
					NO_PEER;

	return model_may_stop(model, tree, peer) ? peer : NO_PEER;
}

static bool try_relay(struct editor *editor, u32 tree, u16 peer, u16 relay)
{
	const struct vertex *vertices = editor_tree(editor, tree);
	struct model *model = editor->model;
	u16 parent = vertices[peer].parent;

	if (!model_may_stop(model, tree, relay) || relay == parent ||
	    model_has_ties(model, peer, relay) ||
	    model_has_ties(model, relay, parent))
		return false;
	if (!vertices[relay].flows)
		editor_place(editor, tree, relay, parent, false);
	if (vertices[relay].merges || vertices[relay].parent != parent)
		return false;
	editor_move(editor, tree, peer, relay);
	editor_keep(editor);
	return true;
}

static void pin_hop(struct editor *editor, u32 tree, u16 peer, u16 parent)
{
	struct model *model = editor->model;
	const struct route_step *steps = model_steps(model, parent);
	u32 node = model->peers[peer].node;

	while (steps[node].link != CLUSTER_NONE) {
		node = cluster_other_end(
			&model->cluster->links[steps[node].link], node);
		if (try_relay(editor, tree, peer, model->peer_of[node]))
			return;
	}
	for (u32 i = 0; i < RANDOM_RELAYS; i++)
		if (try_relay(editor, tree, peer,
			      inart_any_between(model, tree, peer, parent)))
			return;
}

void inart_pin(struct editor *editor, u32 tree)
{
	const struct vertex *vertices = editor_tree(editor, tree);

	for (u32 peer = 0; peer < editor->model->peer_count; peer++)
		if (vertices[peer].flows &&
		    model_has_ties(editor->model, peer, vertices[peer].parent))
			pin_hop(editor, tree, peer, vertices[peer].parent);
}
