// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "report.h"

static const char *const baseline_keys[] = { "bus_order", "like_nccl" };
static const char *const baseline_names[] = { "bus order",
					      "an imitation of NCCL" };

u32 path_ranks(const struct path_job *job, const struct path_member *member,
	       u32 ring, struct path_rank ranks[PATH_EACH_MAX])
{
	const struct path_host *host = member->host;
	u32 count = __builtin_popcountll(member->gpus);
	u32 users[PATH_EACH_MAX] = {};

	for (u32 i = 0; i < count; i++) {
		u16 gpu = job->ring_count ?
				  member->rings[ring]
					  .hops[i + (job->count > 1)]
					  .from :
				  host->of[PATH_GPU]
					  [__builtin_ctzll(member->gpus)];

		ranks[i] = (struct path_rank){ gpu, host->parts[gpu].root,
					       path_nearest_nic(host, gpu,
								users) };
	}
	return count;
}

const char *path_method(const struct path_member *member)
{
	if (path_is_model(member->meter))
		return "modelled";
	return strcmp(member->meter->name, "cuda") ?
		       "measured by memory copies, without PCIe" :
		       "measured with CUDA";
}

const char *path_caveat(const struct path_host *host)
{
	if (!host->fabric)
		return NULL;
	return *host->fabric == 'N' ?
		       "NVLink joins these GPUs, so PCIe rings are not this host's limit" :
		       "xGMI joins these GPUs, so PCIe rings are not this host's limit";
}

static json_t *number_of(const struct path_host *host, u16 part)
{
	return part == PATH_NONE ? NULL :
				   json_integer(host->parts[part].number);
}

static json_t *ring_json(const struct path_job *job,
			 const struct path_member *member, u32 index)
{
	const struct path_ring *ring = &member->rings[index];
	json_t *gpus = json_array(), *hops = json_array();
	const struct path_host *host = member->host;
	struct path_rank ranks[PATH_EACH_MAX];
	char names[2][PATH_NAME_BYTES];

	for (u32 i = 0, count = path_ranks(job, member, index, ranks);
	     i < count; i++)
		json_array_append_new(gpus, number_of(host, ranks[i].gpu));
	for (const struct path_hop *hop = ring->hops;
	     hop < ring->hops + ring->count; hop++)
		json_array_append_new(
			hops,
			json_pack("{ss ss ss so*}", "from",
				  path_part_name(host, hop->from, names[0]),
				  "to", path_part_name(host, hop->to, names[1]),
				  "kind", path_hop_names[hop->kind], "numa",
				  number_of(host, hop->kind == PATH_BOUNCE ?
							  hop->via :
							  PATH_NONE)));
	return json_pack("{so sf so}", "gpus", gpus, "gbps", job->ring_gbps,
			 "hops", hops);
}

static json_t *rank_json(const struct path_host *host,
			 const struct path_rank *rank)
{
	const char *interface =
		rank->nic == PATH_NONE ? "" : host->parts[rank->nic].interface;

	return json_pack("{so ss so ss* so* ss*}", "gpu",
			 number_of(host, rank->gpu), "bus",
			 host->parts[rank->gpu].bus, "numa",
			 number_of(host, rank->numa), "cpus",
			 host->parts[rank->numa].cpus, "nic",
			 number_of(host, rank->nic), "interface",
			 *interface ? interface : NULL);
}

json_t *path_member_json(const struct path_job *job,
			 const struct path_member *member)
{
	json_t *rings = json_array(), *placed = json_array(),
	       *notes = json_array();
	const struct path_host *host = member->host;
	struct path_rank ranks[PATH_EACH_MAX];

	for (u32 r = 0; r < job->ring_count; r++)
		json_array_append_new(rings, ring_json(job, member, r));
	for (u32 i = 0, count = path_ranks(job, member, 0, ranks); i < count;
	     i++)
		json_array_append_new(placed, rank_json(host, &ranks[i]));
	for (u32 i = 0; i < host->assumption_count; i++)
		json_array_append_new(notes, json_string(host->assumptions[i]));
	return json_pack("{si si si ss? ss* ss so so so}", "gpus",
			 host->count[PATH_GPU], "nics", host->count[PATH_NIC],
			 "numa_nodes", host->count[PATH_NUMA], "fabric",
			 host->fabric, "note", path_caveat(host), "method",
			 path_method(member), "rings", rings, "ranks", placed,
			 "assumptions", notes);
}

/* The first host's keys are at the top too, so that one host reads simply. */
json_t *path_job_json(const struct path_job *job)
{
	json_t *document = path_member_json(job, job->members);
	json_t *baselines = json_object(), *hosts;

	for (u32 b = 0; job->ring_count && b < PATH_BASELINES; b++)
		json_object_set_new(baselines, baseline_keys[b],
				    json_real(job->baseline_gbps[b]));
	json_object_update_new(
		document, json_pack("{sf so s{sf so} so sI}", "gbps",
				    job->ring_gbps * job->ring_count, "bound",
				    plan_json_real(job->bound), "single_ring",
				    "gbps", job->single_gbps, "bound",
				    plan_json_real(job->single_bound),
				    "baselines", baselines, "measured_sets",
				    (json_int_t)job->budget->measured));
	if (job->count == 1)
		return document;
	hosts = json_array();
	for (u32 h = 0; h < job->count; h++)
		json_array_append_new(hosts,
				      path_member_json(job, &job->members[h]));
	json_object_set_new(document, "hosts", hosts);
	json_object_set_new(document, "slowest_host",
			    json_integer(job->slowest));
	return document;
}

static void print_ring(FILE *out, const struct path_host *host,
		       const struct path_ring *ring)
{
	char name[PATH_NAME_BYTES];

	fputs(path_part_name(host, ring->hops->from, name), out);
	for (const struct path_hop *hop = ring->hops;
	     hop < ring->hops + ring->count; hop++) {
		fprintf(out, " -%s-> ",
			hop->kind == PATH_BOUNCE ?
				path_part_name(host, hop->via, name) :
				path_hop_names[hop->kind]);
		fputs(path_part_name(host, hop->to, name), out);
	}
	fputc('\n', out);
}

static void print_member(FILE *out, const struct path_job *job,
			 const struct path_member *member)
{
	const struct path_host *host = member->host;

	if (job->count > 1)
		fprintf(out, "Host %td: ", member - job->members + 1);
	fprintf(out, "GPUs %u, NICs %u, NUMA nodes %u\n", host->count[PATH_GPU],
		host->count[PATH_NIC], host->count[PATH_NUMA]);
	if (host->fabric)
		fprintf(out, "  %s.\n", path_caveat(host));
	for (u32 r = 0; r < job->ring_count; r++) {
		fprintf(out, "  ring %u: ", r + 1);
		print_ring(out, host, &member->rings[r]);
	}
}

void path_print(FILE *out, const struct path_job *job)
{
	for (u32 h = 0; h < job->count; h++)
		print_member(out, job, &job->members[h]);
	if (!job->ring_count) {
		fputs("One GPU needs no ring.\n", out);
		return;
	}
	fprintf(out, "%.4g Gbit/s on %u ring%s (%s; %llu sets of transfers)\n",
		job->ring_gbps * job->ring_count, job->ring_count,
		job->ring_count > 1 ? "s" : "", path_method(job->members),
		job->budget->measured);
	if (isfinite(job->bound))
		fprintf(out, "Bound: %.4g Gbit/s\n", job->bound);
	if (job->single_gbps < job->single_bound)
		fputs("The search was cut short, so a better ring may exist.\n",
		      out);
	for (u32 b = 0; b < PATH_BASELINES; b++) {
		fprintf(out, "One ring by %s: %.4g Gbit/s", baseline_names[b],
			job->baseline_gbps[b]);
		if (job->baseline_gbps[b])
			fprintf(out, " (ratio %.2f)",
				job->ring_gbps * job->ring_count /
					job->baseline_gbps[b]);
		fputc('\n', out);
	}
}
