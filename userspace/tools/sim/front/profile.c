// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A line is a node or an edge, and they come in no useful order:
 *
 *   node2 -- Conv2d(3, 64) -- forward_compute_time=1.5, ..., parameter_size=7168
 *           node1 -- node2
 */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>

#include <util/lines.h>
#include <util/text.h>

#include "profile.h"

#define FILE_BYTES_MAX (4 << 20)
#define NODES_MAX 8192
#define EDGES_MAX 32768

struct node {
	u32 number, line;
	u32 waits; /* for so many nodes that have not run */
	bool ran;
	struct edge *edges;
	struct study_layer layer;
};

struct edge {
	u32 from, to, line;
	struct node *target;
	struct edge *next;
};

struct graph {
	u32 line, nodes, edges;
	char error[INA_ERROR_BYTES];
	struct node node[NODES_MAX];
	struct edge edge[EDGES_MAX];
};

#define bad(graph, ...) ina_explain((graph)->error, -EINVAL, __VA_ARGS__)

static bool skip(char **text, const char *word)
{
	*text += strspn(*text, " \t");
	if (strncasecmp(*text, word, strlen(word)))
		return false;
	*text += strlen(word);
	return true;
}

static bool read_node_name(char **text, u32 *number)
{
	if (!skip(text, "node") || !isdigit((u8)(*text)[0]) ||
	    strspn(*text, "0123456789") > 9)
		return false;
	*number = strtoul(*text, text, 10);
	return true;
}

/* By name, as an activation size between the fields may be a list. */
static int read_field(struct graph *graph, char *fields, const char *name,
		      double scale, u64 most, u64 *value)
{
	char *start = strcasestr(fields, name), *end;
	double number;

	if (start)
		start += strlen(name);
	if (!start || !skip(&start, "="))
		return bad(graph, "the node has no %s", name);
	number = strtod(start, &end) * scale;
	/* A digit after a comma is a decimal comma, or thousands. */
	if (end == start || !(number >= 0 && number <= most) ||
	    !strchr(", \t", *end) || (*end && isdigit((u8)end[1])))
		return bad(
			graph,
			"%s is \"%.*s\"; give a number from 0 to %.0f, like 1234.5",
			name, (int)strspn(start, "0123456789.,+-eEnaifNAIF"),
			start, most / scale);
	*value = llround(number);
	return 0;
}

static int add_node(struct graph *graph, u32 number, char *text)
{
	struct node node = { .number = number, .line = graph->line };

	if (read_field(graph, text, "forward_compute_time", INA_MS,
		       STUDY_TIME_MAX, &node.layer.forward) ||
	    read_field(graph, text, "backward_compute_time", INA_MS,
		       STUDY_TIME_MAX, &node.layer.backward) ||
	    read_field(graph, text, "parameter_size", 1, STUDY_LAYER_BYTES_MAX,
		       &node.layer.bytes))
		return -EINVAL;
	/* An input's time is the loading of data, which training overlaps. */
	if (skip(&text, "Input") && !isalpha((u8)*text))
		node.layer.forward = 0;
	if (graph->nodes == NODES_MAX)
		return bad(graph, "more than %d nodes", NODES_MAX);
	graph->node[graph->nodes++] = node;
	return 0;
}

static int read_line(struct graph *graph, char *text)
{
	struct edge edge = { .line = graph->line };
	char *rest;

	if (!*text || *text == '#')
		return 0;
	if (!read_node_name(&text, &edge.from) || !skip(&text, "--"))
		return bad(
			graph,
			"neither a node nor an edge; a profile's lines start like \"node1 -- \"");
	rest = text;
	if (!read_node_name(&rest, &edge.to) || *rest)
		return add_node(graph, edge.from, text);
	if (graph->edges == EDGES_MAX)
		return bad(graph, "more than %d edges", EDGES_MAX);
	graph->edge[graph->edges++] = edge;
	return 0;
}

static int by_number(const void *first, const void *second)
{
	const struct node *a = first, *b = second;

	return (a->number > b->number) - (a->number < b->number);
}

static struct node *find_node(struct graph *graph, u32 number)
{
	struct node key = { .number = number };

	return bsearch(&key, graph->node, graph->nodes, sizeof(key), by_number);
}

static int sort_nodes(struct graph *graph)
{
	if (!graph->nodes)
		return bad(graph, "the profile has no nodes");
	if (graph->nodes > 1 && !graph->edges)
		return bad(graph, "the profile has no edges; is it cut short?");
	qsort(graph->node, graph->nodes, sizeof(*graph->node), by_number);
	for (u32 i = 1; i < graph->nodes; i++) {
		const struct node *a = &graph->node[i - 1], *b = a + 1;

		graph->line = ina_max(a->line, b->line);
		if (a->number == b->number)
			return bad(graph, "node%u was given on line %u",
				   a->number, (u32)ina_min(a->line, b->line));
	}
	return 0;
}

static int link_edges(struct graph *graph)
{
	for (u32 i = 0; i < graph->edges; i++) {
		struct edge *edge = &graph->edge[i];
		struct node *from = find_node(graph, edge->from);

		graph->line = edge->line;
		edge->target = find_node(graph, edge->to);
		if (!from || !edge->target)
			return bad(graph, "there is no node%u",
				   from ? edge->to : edge->from);
		edge->target->waits++;
		edge->next = from->edges;
		from->edges = edge;
	}
	return 0;
}

/* The lowest number among those that can run, as the profiler counted up. */
static struct node *next_node(struct graph *graph)
{
	struct node *node, *stuck = NULL;

	for (node = graph->node; node < graph->node + graph->nodes; node++) {
		if (node->ran)
			continue;
		if (!node->waits)
			return node;
		stuck = stuck ?: node;
	}
	return stuck;
}

/* A node without parameters sends nothing, so it joins the layer before it. */
static int add_layers(struct graph *graph, struct study_job *job)
{
	struct node *node;

	while ((node = next_node(graph))) {
		graph->line = node->line;
		if (node->waits)
			return bad(
				graph,
				"node%u can never run: the edges form a cycle",
				node->number);
		node->ran = true;
		for (struct edge *edge = node->edges; edge; edge = edge->next)
			edge->target->waits--;
		if (job->layers && !node->layer.bytes) {
			struct study_layer *last = &job->layer[job->layers - 1];

			last->forward += node->layer.forward;
			last->backward += node->layer.backward;
		} else if (!study_add_layer(job, node->layer)) {
			return bad(graph, "more than %d layers with parameters",
				   STUDY_LAYERS_MAX);
		}
	}
	return 0;
}

static int read_graph(struct graph *graph, struct ina_lines *lines,
		      struct study_job *job)
{
	for (char *text; (text = ina_lines_next(lines));) {
		graph->line = lines->line;
		if (read_line(graph, text))
			return -EINVAL;
	}
	return sort_nodes(graph) ?: link_edges(graph) ?: add_layers(graph, job);
}

int profile_read(const char *path, struct study_job *job,
		 char error[INA_ERROR_BYTES])
{
	struct graph *graph = calloc(1, sizeof(*graph));
	struct ina_lines lines;
	int err;

	if (!graph)
		abort();
	graph->line = 1;
	err = ina_lines_open(&lines, path, FILE_BYTES_MAX, graph->error) ?:
		      read_graph(graph, &lines, job);
	if (err == -EIO)
		ina_explain(error, err, "%s", graph->error);
	else if (err)
		ina_explain(error, err, "%.300s:%u: %s", path, graph->line,
			    graph->error);
	ina_lines_close(&lines);
	free(graph);
	return err ? -EINVAL : 0;
}
