// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Turns the devices that a file lists into a host: prunes the tree, and numbers
 * its parts.
 */
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "finish.h"

#define DEFAULT_GBPS 96

static void assume(struct path_host *host, const char *text)
{
	for (u32 i = 0; i < host->assumption_count; i++)
		if (host->assumptions[i] == text)
			return;
	host->assumptions[host->assumption_count++] = text;
}

static bool does_rdma(const struct path_part *nic)
{
	return nic->rdma || nic->infiniband;
}

/* Whether the NIC @a has the same number as @b, and is preferred to it. */
static bool displaces(const struct path_part *a, const struct path_part *b)
{
	if (a->kind != PATH_NIC || b->kind != PATH_NIC || a->number < 0 ||
	    a->number != b->number)
		return false;
	return does_rdma(a) != does_rdma(b) ? does_rdma(a) : a->gbps > b->gbps;
}

/*
 * Each of NCCL's networks counts its devices from 0, and a job uses one network:
 * RDMA where there is any. Where numbers repeat, the others' NICs become bridges
 * that lead nowhere, for prune() to drop.
 */
static void keep_one_network(struct path_host *host)
{
	struct path_part *parts = host->parts;
	bool drop_sockets = false;

	for (u32 i = 0; i < host->part_count; i++) {
		for (u32 j = 0;
		     parts[i].kind == PATH_NIC && j < host->part_count; j++) {
			if (!displaces(&parts[j], &parts[i]))
				continue;
			drop_sockets |= does_rdma(&parts[j]) &&
					!does_rdma(&parts[i]);
			parts[i].kind = PATH_BRIDGE;
			assume(host,
			       "NICs of different kinds share a number, so only those with RDMA are used, or else the faster");
		}
	}
	for (u32 i = 0; drop_sockets && i < host->part_count; i++)
		if (parts[i].kind == PATH_NIC && !does_rdma(&parts[i]))
			parts[i].kind = PATH_BRIDGE;
}

/* Drops what leads to no GPU or NIC, and folds a bridge into its only child. */
static void prune(struct path_host *host)
{
	u32 *children = must_alloc(host->part_count, sizeof(*children));
	u16 *moved = must_alloc(host->part_count, sizeof(*moved));
	double *above = must_alloc(host->part_count, sizeof(*above));
	u32 kept = 0;

	for (u32 i = host->part_count; i--;)
		if (host->parts[i].parent != PATH_NONE &&
		    (children[i] || host->parts[i].kind != PATH_BRIDGE))
			children[host->parts[i].parent]++;
	for (u32 i = 0; i < host->part_count; i++) {
		struct path_part part = host->parts[i];
		bool needed = part.kind != PATH_BRIDGE || children[i] > 1;

		if (part.parent != PATH_NONE) {
			if (!part.gbps && (needed || children[i]))
				assume(host,
				       "a link without a speed is PCIe 3 x16, of 96 Gbit/s");
			part.gbps = fmin(part.gbps ?: DEFAULT_GBPS,
					 above[part.parent]);
			part.parent = moved[part.parent];
		}
		above[i] = needed ? INFINITY : part.gbps;
		moved[i] = needed ? kept : part.parent;
		if (!needed)
			continue;
		part.root = part.parent == PATH_NONE ?
				    kept :
				    host->parts[part.parent].root;
		part.depth = part.parent == PATH_NONE ?
				     0 :
				     host->parts[part.parent].depth + 1;
		host->parts[kept++] = part;
	}
	host->part_count = kept;
	free(above);
	free(moved);
	free(children);
}

static int by_number(const void *left, const void *right, void *parts)
{
	const struct path_part *a =
		(struct path_part *)parts + *(const u16 *)left;
	const struct path_part *b =
		(struct path_part *)parts + *(const u16 *)right;

	return a->number - b->number		  ?:
		       strcasecmp(a->bus, b->bus) ?:
						    (a > b) - (a < b);
}

static int number_parts(struct path_host *host, enum path_part_kind kind,
			char *error)
{
	u16 *list = host->of[kind];
	bool numbered = true;
	u32 count = 0;

	for (u32 i = 0; i < host->part_count; i++) {
		if (host->parts[i].kind != kind)
			continue;
		if (count == PATH_EACH_MAX)
			return plan_explain(
				error, -EINVAL,
				"more than the limit of %d of the kind %s",
				PATH_EACH_MAX, path_kind_names[kind]);
		list[count++] = i;
		numbered &= host->parts[i].number >= 0;
	}
	for (u32 i = 0; !numbered && i < count; i++)
		host->parts[list[i]].number = 0;
	qsort_r(list, count, sizeof(*list), by_number, host->parts);
	for (u32 i = 0; i < count; i++) {
		struct path_part *part = &host->parts[list[i]];

		if (!numbered)
			part->number = i;
		else if (i && part->number == host->parts[list[i - 1]].number)
			return plan_explain(error, -EINVAL,
					    "two devices are %s%d",
					    path_kind_names[kind],
					    part->number);
	}
	if (!numbered)
		assume(host,
		       "devices that the file does not number are counted in bus order");
	host->count[kind] = count;
	return 0;
}

int path_host_finish(struct path_reader *reader)
{
	struct path_host *host = reader->host;
	int err = 0;

	keep_one_network(host);
	prune(host);
	for (enum path_part_kind kind = 0; !err && kind < PATH_BRIDGE; kind++)
		err = number_parts(host, kind, reader->error);
	if (err)
		return err;
	if (!host->count[PATH_GPU] && reader->unknown)
		return plan_explain(
			reader->error, -EINVAL,
			"it does not say which of its %u PCI devices are GPUs or NICs, so no GPU is known; have NCCL write a whole one with NCCL_TOPO_DUMP_FILE",
			reader->unknown);
	if (!host->count[PATH_GPU])
		return plan_explain(reader->error, -EINVAL, "it has no GPU");
	if (reader->hosts > 1)
		assume(host,
		       "the file has several hosts, and its first is read");
	if (reader->skeleton)
		assume(host,
		       "the file is a skeleton, and would not show direct links between GPUs");
	return 0;
}
