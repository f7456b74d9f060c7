// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The disruptions of a running job, which may cost it time but no result. */

#include <tools/sim/cluster/groups.h>
#include <tools/sim/cluster/join.h>
#include <tools/sim/net/events.h>

#include "broken_link.h"

/* How a half-working endpoint fails. A lower value is a host that it cannot reach. */
enum {
	DROPS_DATA = 1 << 16,
	DROPS_RESULTS,
	DROPS_LARGE,
	DROPS_ALL
};

static u64 pick_span(struct trial *trial)
{
	return INA_US << pick(&trial->state, 19);
}

static struct ina_host *started(struct trial *trial, u32 node)
{
	struct sim_host *host = trial->sim->node[node].host;

	return host->host.memory && !host->dead ? &host->host : NULL;
}

/* A host gets routes of its own, which need agree with no other's. */
static void reroute(struct trial *trial, u32 node)
{
	struct ina_host *host = started(trial, node);
	u8 route[INA_COLUMNS_MAX], back[INA_RANKS_MAX];
	struct ina_addr endpoint[INA_ENDPOINTS_MAX];
	u32 count = trial->sim->scenario.one_armed ?: 1;
	u32 direct = pick(&trial->state, 4);

	if (!host || !trial->sim->scenario.slots)
		return;
	if (!pick(&trial->state, 4))
		count = pick(&trial->state, count);
	for (u32 i = 0; i < count; i++)
		endpoint[i] = sim_addr(sim_way(trial->sim, node, i + 1));
	for (u32 i = 0; i < INA_COLUMNS_MAX; i++) {
		u32 way = count ? 1 + pick(&trial->state, count) : 0;

		route[i] = pick(&trial->state, 4) < direct ? 0 : way;
		back[i] = pick(&trial->state, count + 1);
	}
	ina_host_route(host, endpoint, count, route, pick(&trial->state, 2));
	if (pick(&trial->state, 2))
		ina_route_set_back(&host->memory->flow, back);
	trial->coverage->rerouted++;
	sim_host_run(trial->sim, node);
}

static void retune(struct trial *trial, u32 node)
{
	struct ina_host *host = started(trial, node);
	struct ina_tunables tune = trial->scenario.tune;

	if (!host)
		return;
	tune.window_min = 1;
	tune.window_max = 1 << pick(&trial->state, 9);
	ina_host_tune(host, &tune);
	trial->coverage->retuned++;
	sim_host_run(trial->sim, node);
}

/* A node with an endpoint, or 0. */
static u32 pick_endpoint(struct trial *trial)
{
	struct sim *sim = trial->sim;
	u32 node = sim->hosts + pick(&trial->state, sim->nodes - sim->hosts);

	return sim->node[node].endpoint ? node : 0;
}

static void renew(struct sim *sim, u32 node, struct sim_packet *packet)
{
	sim_tables(sim, sim->node[node].job);
}

/* One endpoint forgets a rank, so that the endpoints disagree for a while. */
static void lapse(struct trial *trial, u32 node)
{
	struct sim *sim = trial->sim;
	struct sim_job *job = &sim->job[sim->node[node].job];
	u32 endpoint = pick_endpoint(trial), rank = node - job->first;

	if (!endpoint || !ina_ranks_has(&job->joined, rank))
		return;
	ina_ranks_remove(&job->joined, rank);
	sim_table(sim, endpoint, sim->node[node].job);
	ina_ranks_add(&job->joined, rank);
	sim_schedule(sim, sim->now + pick_span(trial), renew, node, NULL);
	trial->coverage->lapsed++;
}

static void break_endpoint(struct trial *trial, u32 node)
{
	u32 endpoint = pick_endpoint(trial), how = pick(&trial->state, 5);

	if (!endpoint)
		return;
	trial->endpoint = (struct outage){
		.node = endpoint,
		.how = how < 4 ? DROPS_DATA + how : node,
		.until = pick(&trial->state, 3) ?
				 trial->sim->now + pick_span(trial) :
				 INA_NEVER,
	};
}

static void cut_link(struct trial *trial, u32 node)
{
	trial->link = (struct outage){
		.node = node,
		.how = 1 + pick(&trial->state, 3), /* bits: out, in */
		.until = trial->sim->now + pick_span(trial),
	};
}

static void straggle(struct trial *trial, u32 node)
{
	const struct sim_host *host = trial->sim->node[node].host;

	if (host->post_at > trial->sim->now ||
	    host->posted == sim_messages(&trial->scenario, node))
		return;
	sim_stall(trial->sim, node, pick_span(trial));
	trial->coverage->straggled++;
}

static void send_stale(struct trial *trial, u32 node)
{
	trial->stale = 8;
}

/* Rank 0 wants other blocks, as if it had measured another rate. */
static void resize_blocks(struct trial *trial, u32 node)
{
	u32 root = node - node % trial->scenario.ranks;
	struct ina_host *host = started(trial, root);

	if (!host || trial->scenario.dedicated)
		return;
	host->memory->flow.shares.wanted_blocks = (struct ina_blocks){
		1 + pick(&trial->state, 2 << pick(&trial->state, 5)),
		pick(&trial->state, 2),
		/* Under a plan it never pipelines, which would change a reduce's bits. */
		pick(&trial->state, 2) && !trial->scenario.planned
	};
	host->tick_due = true;
	sim_host_run(trial->sim, root);
}

/* The plan comes or goes, at the endpoints and at some of the hosts. */
static void replan(struct trial *trial, u32 node)
{
	struct sim *sim = trial->sim;
	struct sim_job *job = &sim->job[sim->node[node].job];

	if (!trial->scenario.exact_floats || trial->scenario.one_armed ||
	    job->ranks > 16)
		return;
	job->planned = pick(&trial->state, 2);
	sim_tables(sim, sim->node[node].job);
	for (u32 host = job->first; host < job->first + job->ranks; host++) {
		if (!started(trial, host) || !pick(&trial->state, 3))
			continue;
		sim_plan_host(sim, host, job->planned);
		sim_host_run(sim, host);
	}
	trial->coverage->replanned++;
}

static void die_in_mid_answer(struct trial *trial, u32 node)
{
	trial->last_answers = 1 + pick(&trial->state, 4 * trial->sim->hosts);
	trial->deaf = ina_scramble(trial->state);
}

void disruption_inject(struct trial *trial)
{
	static void (*const disruptions[])(struct trial *, u32) = {
		reroute,	   reroute,	  retune,   lapse,
		break_endpoint,	   cut_link,	  straggle, send_stale,
		resize_blocks,	   resize_blocks, replan,   die_in_mid_answer,
		die_in_mid_answer,
	};
	u32 which =
		pick(&trial->state, sizeof(disruptions) / sizeof(*disruptions));

	disruptions[which](trial, pick(&trial->state, trial->sim->hosts));
}

static bool endpoint_drops(const struct outage *outage, u32 from, u32 to,
			   const struct ina_packet *packet, u32 size)
{
	if (from == outage->node)
		return outage->how == to ||
		       (outage->how == DROPS_RESULTS &&
			packet->hdr.type == INA_PKT_RESULT);
	if (to != outage->node)
		return false;
	if (outage->how == DROPS_DATA)
		return packet->hdr.type == INA_PKT_CONTRIBUTION;
	if (outage->how == DROPS_LARGE)
		return size > sizeof(packet->hdr);
	return outage->how == DROPS_ALL;
}

/*
 * Sends a stale packet ahead of @packet: the same, with another token and other
 * words.
 */
static void send_stale_copy(struct trial *trial, u32 from, u32 to,
			    const struct ina_packet *packet, u32 size)
{
	u32 len = size - sizeof(packet->hdr);
	struct ina_packet twin;

	twin.hdr = packet->hdr;
	twin.hdr.token ^= 1ULL << pick(&trial->state, 64);
	memset(twin.payload, 0x5a, len);
	sim_inject(trial->sim, from, to, &twin,
		   ina_packet_set_check(&twin, len));
	trial->stale--;
	trial->coverage->stale++;
}

static void die(struct sim *sim, u32 node, struct sim_packet *packet)
{
	struct trial *trial = sim->scenario.context;

	sim_restart_endpoints(sim, pick(&trial->state, 2) ? pick_span(trial) :
							    INA_NEVER / 2);
	trial->coverage->died_answering++;
}

/* Whether an answer of endpoints that are about to die is lost. */
static bool misses_answer(struct trial *trial, u32 to,
			  const struct ina_hdr *hdr)
{
	if (!trial->last_answers || hdr->type != INA_PKT_RESULT ||
	    !(hdr->flags & INA_F_ANSWERED) || to >= trial->sim->hosts)
		return false;
	if (!--trial->last_answers)
		sim_schedule(trial->sim, trial->sim->now, die, 0, NULL);
	return trial->deaf >> to % 64 & 1;
}

bool disruption_passes(struct trial *trial, u32 from, u32 to,
		       const struct ina_packet *packet, u32 size)
{
	const struct outage *link = &trial->link;
	u64 now = trial->sim->now;

	if (trial->stale && packet->hdr.type != INA_PKT_HELLO)
		send_stale_copy(trial, from, to, packet, size);
	if (misses_answer(trial, to, &packet->hdr))
		return false;
	if (crosses_narrow_link(trial, from, to) && narrow_by_type(trial) &&
	    (packet->hdr.type == INA_PKT_CONTRIBUTION ||
	     packet->hdr.type == INA_PKT_RESULT))
		return false;
	if (now < link->until &&
	    link->how & ((from == link->node) | (to == link->node) << 1)) {
		trial->coverage->link_down++;
		return false;
	}
	if (now < trial->endpoint.until &&
	    endpoint_drops(&trial->endpoint, from, to, packet, size)) {
		trial->coverage->black_hole++;
		return false;
	}
	return true;
}
