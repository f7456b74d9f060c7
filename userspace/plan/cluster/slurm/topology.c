// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Slurm's tree and block topologies. LinkSpeed has no unit, so is no rate. */
#include <stdlib.h>
#include <strings.h>

#include "record.h"
#include "topology.h"

static char *copy_of(const char *text)
{
	return text ? plan_strdup(text) : NULL;
}

int slurm_save_switch(struct cluster_reader *reader,
		      const struct slurm_record *record)
{
	const char *name = record->pairs->value;
	const char *switches = slurm_get(record, "Switches");
	const char *nodes = slurm_get(record, "Nodes");
	bool block = !strcasecmp(record->pairs->key, "BlockName");
	/* scontrol lists all the nodes below a switch, however far. */
	bool live = slurm_get(record, "Level");

	if (switches && nodes && !live)
		return reader_fail(
			reader,
			"the switch %s has both Nodes and Switches; Slurm takes one",
			name);
	/* Nodes may join it while Slurm runs. */
	if (!switches && !nodes && !live && !block)
		cluster_assume(
			reader->cluster,
			"%s:%u: the switch %s has neither Nodes nor Switches, and is left empty",
			reader->path, reader->line, name);
	if (reader->switch_count == CLUSTER_NODES_MAX)
		return reader_fail(reader, "more than the limit of %d switches",
				   CLUSTER_NODES_MAX);
	*plan_append(reader->switches,
		     reader->switch_count) = (struct slurm_switch){
		.name = plan_strdup(name),
		.nodes = copy_of(switches ? NULL : nodes),
		.switches = copy_of(switches),
		.where = must_format("%s:%u", reader->path, reader->line),
		.block = block,
	};
	return 0;
}

void slurm_free_switches(struct cluster_reader *reader)
{
	for (u32 i = 0; i < reader->switch_count; i++) {
		free(reader->switches[i].name);
		free(reader->switches[i].nodes);
		free(reader->switches[i].switches);
		free(reader->switches[i].where);
	}
	free(reader->switches);
}

static int add_switch(struct cluster_reader *reader, struct slurm_switch *saved)
{
	u32 count = reader->cluster->node_count;
	int err = reader_node(reader, saved->name, true, &saved->node);

	if (err)
		return err;
	if (saved->node < count)
		return reader_fail(reader, "the switch %s is defined twice",
				   saved->name);
	reader->cluster->nodes[saved->node].assumed = saved->block;
	reader->cluster->blocks += saved->block;
	return 0;
}

/* If NodeName lines have @defined the hosts, other names are left out, as in Slurm. */
static int add_hosts(struct cluster_reader *reader,
		     const struct slurm_switch *saved, bool defined)
{
	struct hostlist list;
	int err = reader_expand(reader, saved->nodes, &list);
	const char *first = NULL;
	u32 unknown = 0, host, link;

	for (u32 i = 0; !err && i < list.count; i++) {
		if (defined && cluster_find(reader->cluster, list.names[i]) ==
				       CLUSTER_NONE) {
			first = unknown++ ? first : list.names[i];
			continue;
		}
		err = reader_node(reader, list.names[i], false, &host);
		err = err ?: reader_add_link(reader, host, saved->node, &link);
	}
	if (unknown) {
		reader_fail(
			reader,
			"no NodeName defines %s%s, so as in Slurm it is left out",
			first, unknown > 1 ? " and others" : "");
		cluster_assume(reader->cluster, "%s", reader->error);
	}
	hostlist_free(&list);
	return err;
}

/* The children of a saved switch, as indexes into reader->switches. */
struct child_list {
	u32 *children, count, parents;
};

static int add_children(struct cluster_reader *reader, u32 place,
			struct child_list *child_lists)
{
	const struct slurm_switch *saved = &reader->switches[place];
	struct hostlist list;
	int err = reader_expand(reader, saved->switches, &list);

	for (u32 i = 0, link; !err && i < list.count; i++) {
		u32 node = cluster_find(reader->cluster, list.names[i]);
		u32 child = node - reader->switches->node;

		if (node == CLUSTER_NONE || child >= reader->switch_count) {
			err = reader_fail(
				reader,
				"the switch %s has an unknown child, %s: no SwitchName defines it",
				saved->name, list.names[i]);
			break;
		}
		err = reader_add_link(reader, node, saved->node, &link);
		*plan_append(child_lists[place].children,
			     child_lists[place].count) = child;
		child_lists[child].parents++;
	}
	hostlist_free(&list);
	return err;
}

/*
 * Topological sort from the top switches down. Each switch that it leaves has a
 * parent that is also left, so following those parents ends inside a loop.
 */
static int refuse_loops(struct cluster_reader *reader,
			struct child_list *child_lists)
{
	u32 count = reader->switch_count, end = 0, at = 0;
	u32 *queue = must_alloc(count, sizeof(*queue)), *parent = queue;

	for (u32 i = 0; i < count; i++)
		if (!child_lists[i].parents)
			queue[end++] = i;
	for (u32 head = 0; head < end; head++) {
		const struct child_list *child_list = &child_lists[queue[head]];

		for (u32 i = 0; i < child_list->count; i++)
			if (!--child_lists[child_list->children[i]].parents)
				queue[end++] = child_list->children[i];
	}
	for (u32 i = 0; end < count && i < count; i++)
		for (u32 c = 0;
		     child_lists[i].parents && c < child_lists[i].count; c++)
			parent[at = child_lists[i].children[c]] = i;
	for (u32 i = 0; end < count && i < count; i++)
		at = parent[at];
	free(queue);
	if (end == count)
		return 0;
	reader->path = reader->switches[at].where;
	return reader_fail(
		reader, "the switch %s lies below itself, in a loop of parents",
		reader->switches[at].name);
}

static int join_blocks(struct cluster_reader *reader)
{
	u32 top, link;
	int err;

	if (!reader->cluster->blocks)
		return 0;
	err = reader_node(reader, "(network)", true, &top);
	for (u32 i = 0; !err && i < reader->switch_count; i++)
		if (reader->switches[i].block)
			err = reader_add_link(reader, reader->switches[i].node,
					      top, &link);
	if (err)
		return err;
	reader->cluster->nodes[top].assumed = true;
	cluster_assume(
		reader->cluster,
		"a block topology names no switches, so each block has one, and one more joins the blocks");
	return 0;
}

int slurm_connect(struct cluster_reader *reader)
{
	u32 count = reader->switch_count;
	struct child_list *child_lists =
		must_alloc(count, sizeof(*child_lists));
	bool defined = reader->cluster->hosts;
	int err = 0;

	reader->line = 0;
	for (u32 i = 0; !err && i < count; i++) {
		reader->path = reader->switches[i].where;
		err = add_switch(reader, &reader->switches[i]);
	}
	for (u32 i = 0; !err && i < count; i++) {
		reader->path = reader->switches[i].where;
		err = add_hosts(reader, &reader->switches[i], defined);
		err = err ?: add_children(reader, i, child_lists);
	}
	err = err ?: refuse_loops(reader, child_lists);
	for (u32 i = 0; i < count; i++)
		free(child_lists[i].children);
	free(child_lists);
	return err ?: join_blocks(reader);
}
