// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The contention model. docs/design/planners.md gives its assumptions. */
#include <math.h>
#include <stdlib.h>

#include <plan/path/meter.h>

#define SOCKET_GBPS 128
#define MEMORY_GBPS 400
#define ROOT_GBPS 192
#define READ_SHARE 0.9

const char *const path_hop_names[] = { "write", "read", "bounce" };

/* Each part has these links. The links between NUMA nodes follow those of all parts. */
enum {
	UP, /* of a NUMA node: out of its memory */
	DOWN, /* into its memory */
	WRITES, /* a GPU's writes; the peer traffic that a root complex passes on */
	READS, /* a GPU's reads */
	LINKS,
};

struct usage {
	struct path_model *model;
	double gbps;
};

static void cross(struct usage *usage, u32 link)
{
	double share =
		usage->model->capacity[link] / ++usage->model->load[link];

	if (share < usage->gbps)
		usage->gbps = share;
}

static u32 place_of(const struct path_host *host, u16 numa)
{
	u32 place = 0;

	while (host->of[PATH_NUMA][place] != numa)
		place++;
	return place;
}

/* Loads the links from @from to @to. Returns whether they pass a root complex. */
static bool travel(struct usage *usage, u16 from, u16 to)
{
	const struct path_host *host = usage->model->host;
	const struct path_part *parts = host->parts;
	u16 ancestor = path_common_ancestor(host, from, to);

	for (; from != ancestor && parts[from].depth; from = parts[from].parent)
		cross(usage, from * LINKS + UP);
	for (; to != ancestor && parts[to].depth; to = parts[to].parent)
		cross(usage, to * LINKS + DOWN);
	if (from != to)
		cross(usage,
		      host->part_count * LINKS +
			      place_of(host, from) * host->count[PATH_NUMA] +
			      place_of(host, to));
	return !parts[from].depth;
}

static void add_hop(struct usage *usage, const struct path_hop *hop)
{
	const struct path_part *parts = usage->model->host->parts;
	u16 source = parts[hop->from].root, target = parts[hop->to].root;

	if (hop->kind == PATH_BOUNCE) {
		travel(usage, hop->from, hop->via);
		cross(usage, hop->via * LINKS + DOWN);
		cross(usage, hop->via * LINKS + UP);
		travel(usage, hop->via, hop->to);
		return;
	}
	cross(usage, hop->kind == PATH_READ ? hop->to * LINKS + READS :
					      hop->from * LINKS + WRITES);
	if (!travel(usage, hop->from, hop->to))
		return;
	cross(usage, source * LINKS + WRITES);
	if (target != source)
		cross(usage, target * LINKS + WRITES);
}

static int measure(struct path_meter *meter, const struct path_hop *hops,
		   u32 count, double *gbps, char error[PLAN_ERROR_BYTES])
{
	struct usage usage = { (struct path_model *)meter, INFINITY };

	memset(usage.model->load, 0, usage.model->link_count * sizeof(u32));
	for (u32 i = 0; i < count; i++)
		add_hop(&usage, &hops[i]);
	*gbps = usage.gbps;
	return 0;
}

static void close_model(struct path_meter *meter)
{
	struct path_model *model = (struct path_model *)meter;

	free(model->capacity);
	free(model->load);
	free(model);
}

struct path_model *path_model_open(const struct path_host *host)
{
	struct path_model *model = must_alloc(1, sizeof(*model));
	u32 nodes = host->count[PATH_NUMA];

	model->meter = (struct path_meter){ "model", measure, close_model };
	model->host = host;
	model->link_count = host->part_count * LINKS + nodes * nodes;
	model->capacity = must_alloc(model->link_count, sizeof(double));
	model->load = must_alloc(model->link_count, sizeof(u32));
	for (u32 i = 0; i < model->link_count; i++)
		model->capacity[i] = SOCKET_GBPS;
	for (size_t i = 0; i < host->part_count; i++) {
		const struct path_part *part = &host->parts[i];
		double *links = &model->capacity[i * LINKS];

		links[UP] = links[DOWN] = part->depth ? part->gbps :
							MEMORY_GBPS;
		links[WRITES] = part->depth ? part->gbps : ROOT_GBPS;
		links[READS] = READ_SHARE * part->gbps;
	}
	return model;
}
