// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What must hold of every packet of a run, and of what the run leaves behind. */

#include <stdlib.h>

#include <tools/sim/cluster/groups.h>
#include <tools/sim/verify/floats.h>
#include <util/must.h>

#include "trial.h"

/* Padding is whatever lay behind a message, or zeros, and no part of a result. */
static u32 digest_of_words(const struct sim *sim,
			   const struct ina_packet *packet, u32 len)
{
	u32 payload = ina_payload_for_mtu(sim->scenario.mtu, true);
	u32 last = INA_DESC_BYTES(packet->hdr.desc) % payload;
	u64 words[INA_PAYLOAD_MAX / 8];

	memcpy(words, packet->payload, len);
	if (len == ina_pad(last))
		memset((u8 *)words + last, 0, len - last);
	return ina_bytes_digest(words, len);
}

/* Whether all results of @hdr's fragment so far have had @digest. */
static bool same_bits(struct trial *trial, u32 job, const struct ina_hdr *hdr,
		      u32 digest)
{
	struct sim *sim = trial->sim;
	u32 first = sim->node[sim->job[job].first].host->host.hs.first_seq;
	size_t at = (size_t)(hdr->seq - first) * sim->scenario.jobs + job;

	if (at >= trial->digests) {
		trial->digest = must(reallocarray(trial->digest, 2 * at + 1,
						  sizeof(*trial->digest)));
		while (trial->digests <= 2 * at)
			trial->digest[trial->digests++] = INA_NEVER;
	}
	if (trial->digest[at] == INA_NEVER)
		trial->digest[at] = digest;
	return trial->digest[at] == digest;
}

static bool is_group(const struct sim *sim, const struct sim_job *job,
		     const struct ina_hdr *hdr)
{
	u32 ranks = job->ranks - job->dedicated;
	struct ina_labels labels[INA_RANKS_MAX];

	if (ina_ranks_count(&hdr->ranks) == 1)
		return true;
	/* Only a run whose sums are exact may change its plan. */
	if ((!sim->scenario.planned || sim->scenario.exact_floats) &&
	    sim_is_group(job->labels, ranks, &hdr->ranks))
		return true;
	if (!sim->scenario.planned && !sim->scenario.exact_floats)
		return false;
	sim_plan_labels(sim, job, hdr->reducer, labels);
	return sim_is_group(labels, ranks, &hdr->ranks);
}

void invariants_see(struct trial *trial, const struct ina_packet *packet,
		    u32 size)
{
	const struct ina_hdr *hdr = &packet->hdr;
	const struct sim *sim = trial->sim;
	u32 len = size - sizeof(*hdr), job = 0;

	if (hdr->type != INA_PKT_RESULT && hdr->type != INA_PKT_CONTRIBUTION)
		return;
	while (sim->node[sim->job[job].first].host->host.hs.token != hdr->token)
		job++;
	/* A pipelined message's result has its payload only for some ranks. */
	if (hdr->type == INA_PKT_RESULT &&
	    (len || !ina_is_pipelined(hdr->desc)) &&
	    !same_bits(trial, job, hdr, digest_of_words(sim, packet, len)))
		trial->broken = "two results of one fragment differ";
	if (hdr->type == INA_PKT_CONTRIBUTION && ina_is_ordered(hdr->desc) &&
	    !is_group(sim, &sim->job[job], hdr))
		trial->broken = "a sum of floats is not that of a group";
}

static const char *check_flow(const struct ina_flow *flow, enum fatal fatal)
{
	u32 staged = 0;

	for (u32 i = 0; i < 2 * flow->params.window; i++)
		staged += flow->entry[i].staged;
	if (staged != flow->stage.used ||
	    flow->stage.touched > flow->stage.size)
		return "a reducer has lost count of its buffers";
	if (flow->state != INA_STATE_CLOSED || flow->una != flow->posted)
		return NULL;
	/* Where a rank has left early, the others' next message is still there. */
	if (staged && !fatal)
		return "a reducer still has floats staged";
	for (u32 rank = 0; rank < flow->params.size; rank++)
		if (flow->staged_at[rank])
			return "a sender still counts floats as staged";
	if (flow->on_link || flow->may_slot)
		return "a sender still counts fragments in flight";
	return NULL;
}

/* A late duplicate may hold a slot until that is wanted, or swept. */
static const char *check_endpoint(struct sim_endpoint *endpoint)
{
	const struct sim *sim = endpoint->sim;

	ina_switch_sweep(&endpoint->sw, sim->now + 2 * INA_SLOT_AGE);
	if (endpoint->sw.room != (sim->scenario.room ?: ~0U))
		return "a switch holds packets in no slot";
	for (u32 job = 0; job < sim->scenario.jobs; job++)
		if (endpoint->tenants.of[job].held)
			return "a tenant is charged for slots that it has left";
	return NULL;
}

const char *invariants_check(struct trial *trial)
{
	const char *error = NULL;

	for (u32 i = 0; !error && i < trial->sim->nodes; i++) {
		const struct sim_node *node = &trial->sim->node[i];

		if (node->endpoint)
			error = check_endpoint(node->endpoint);
		else if (node->host && node->host->host.memory)
			error = check_flow(&node->host->host.memory->flow,
					   trial->fatal);
	}
	free(trial->digest);
	return trial->broken ?: error;
}
