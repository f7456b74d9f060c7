// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include <plan/cluster/hostlist.h>

#include "xml.h"

#define DEFAULT_GBPS 96

static const char *const kind_names[] = { "numa", "gpu", "nic", "bridge" };

void path_host_free(struct path_host *host)
{
	for (u32 i = 0; host && i < host->part_count; i++)
		free(host->parts[i].cpus);
	if (host)
		free(host->parts);
	free(host);
}

const char *path_part_name(const struct path_host *host, u16 part,
			   char name[PATH_NAME_BYTES])
{
	snprintf(name, PATH_NAME_BYTES, "%s%d",
		 kind_names[host->parts[part].kind], host->parts[part].number);
	return name;
}

u16 path_meeting(const struct path_host *host, u16 a, u16 b)
{
	if (host->parts[a].root != host->parts[b].root)
		return PATH_NONE;
	while (a != b) {
		if (a > b)
			a = host->parts[a].parent;
		else
			b = host->parts[b].parent;
	}
	return a;
}

u32 path_distance(const struct path_host *host, u16 a, u16 b)
{
	u32 down = host->parts[a].depth + host->parts[b].depth;
	u16 meeting = path_meeting(host, a, b);

	return meeting == PATH_NONE ? 2 * PATH_XML_DEPTH_MAX + down :
				      down - 2 * host->parts[meeting].depth;
}

u16 path_nearest_nic(const struct path_host *host, u16 gpu,
		     u32 users[PATH_EACH_MAX])
{
	const u16 *nics = host->of[PATH_NIC];
	u32 best = 0;

	if (!host->count[PATH_NIC])
		return PATH_NONE;
	for (u32 i = 1; i < host->count[PATH_NIC]; i++) {
		double gain = host->parts[nics[i]].gbps -
			      host->parts[nics[best]].gbps;

		if (!gain)
			gain = (double)path_distance(host, gpu, nics[best]) -
			       path_distance(host, gpu, nics[i]);
		if (gain > 0 || (!gain && users[i] < users[best]))
			best = i;
	}
	users[best]++;
	return nics[best];
}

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

/* Whether the NIC @a serves in place of @b, which has the same number. */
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
	bool sockets_go = false;

	for (u32 i = 0; i < host->part_count; i++) {
		for (u32 j = 0;
		     parts[i].kind == PATH_NIC && j < host->part_count; j++) {
			if (!displaces(&parts[j], &parts[i]))
				continue;
			sockets_go |= does_rdma(&parts[j]) &&
				      !does_rdma(&parts[i]);
			parts[i].kind = PATH_BRIDGE;
			assume(host,
			       "NICs of different kinds share a number, so only those with RDMA are used, or else the faster");
		}
	}
	for (u32 i = 0; sockets_go && i < host->part_count; i++)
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
				PATH_EACH_MAX, kind_names[kind]);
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
					    kind_names[kind], part->number);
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

int path_choose_gpus(const struct path_host *host, const char *list, u64 *gpus,
		     char error[PLAN_ERROR_BYTES])
{
	char *ranges = must_format("[%s]", list ?: "0");
	u32 count = host->count[PATH_GPU];
	struct hostlist numbers;
	int err = 0;

	*gpus = list ? 0 : ~0ULL >> (64 - count);
	if (strpbrk(ranges + 1, "[ ") ||
	    hostlist_expand(ranges, &numbers, error)) {
		free(ranges);
		return plan_explain(
			error, -EINVAL,
			"'%.64s' is not a list of GPUs such as 0-3,6", list);
	}
	for (u32 i = 0, at; list && !err && i < numbers.count; i++) {
		for (at = 0; at < count; at++)
			if (host->parts[host->of[PATH_GPU][at]].number ==
			    strtoll(numbers.names[i], NULL, 10))
				break;
		if (at == count)
			err = plan_explain(error, -EINVAL,
					   "the host has no GPU %s",
					   numbers.names[i]);
		else
			*gpus |= 1ULL << at;
	}
	hostlist_free(&numbers);
	free(ranges);
	return err;
}
