// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * NCCL_GRAPH_FILE. NCCL's parser takes no prolog and no tab, and one space
 * between attributes. It searches for the graphs that the file leaves out.
 */
#include <math.h>

#include "report.h"

#define RING_GRAPH 0
#define RING_PATTERN 4

/* NCCL's kinds of path, from the nearest. */
enum reach {
	PIX,
	PXB,
	PHB,
	SYS
};
static const char *const reach_names[] = { "PIX", "PXB", "PHB", "SYS" };

static enum reach reach_of(const struct path_host *host,
			   const struct path_hop *hop)
{
	u16 ancestor = path_common_ancestor(host, hop->from, hop->to);

	if (ancestor == PATH_NONE)
		return SYS;
	if (!host->parts[ancestor].depth)
		return PHB;
	return path_distance(host, hop->from, hop->to) > 2 ? PXB : PIX;
}

/* From 2.21.5 NCCL reads it as hexadecimal, and before by its prefix. */
static void write_device(FILE *out, const struct path_part *part)
{
	fprintf(out, "      <%s dev=\"%s%x\"/>\n",
		part->kind == PATH_GPU ? "gpu" : "net",
		part->number < 10 ? "" : "0x", part->number);
}

void path_write_nccl_graph(FILE *out, const struct path_job *job,
			   const struct path_member *member)
{
	const struct path_part *parts = member->host->parts;
	enum reach farthest[2] = { PIX, PIX }; /* between GPUs, and to a NIC */
	double gigabytes = fmax(job->ring_gbps / 8, 0.1);
	bool open = job->count > 1, cross_nic = false;

	for (u32 r = 0; r < job->ring_count; r++) {
		const struct path_ring *ring = &member->rings[r];

		cross_nic |= ring->hops->from != ring->hops[ring->count - 1].to;
		for (u32 i = 0; i < ring->count; i++) {
			enum reach *most =
				&farthest[open && (!i || i == ring->count - 1)];

			*most = ina_max(*most,
					reach_of(member->host, &ring->hops[i]));
		}
	}
	fprintf(out,
		"<graphs version=\"1\">\n"
		"  <graph id=\"%d\" pattern=\"%d\" crossnic=\"%d\" nchannels=\"%u\" speedintra=\"%.3g\" speedinter=\"%.3g\" latencyinter=\"0\" typeintra=\"%s\" typeinter=\"%s\" samechannels=\"0\">\n",
		RING_GRAPH, RING_PATTERN, cross_nic, job->ring_count, gigabytes,
		gigabytes, reach_names[farthest[0]], reach_names[farthest[1]]);
	for (u32 r = 0; r < job->ring_count; r++) {
		const struct path_ring *ring = &member->rings[r];

		fputs("    <channel>\n", out);
		for (u32 i = 0; i < ring->count; i++)
			write_device(out, &parts[ring->hops[i].from]);
		if (open)
			write_device(out,
				     &parts[ring->hops[ring->count - 1].to]);
		fputs("    </channel>\n", out);
	}
	fputs("  </graph>\n</graphs>\n", out);
}
