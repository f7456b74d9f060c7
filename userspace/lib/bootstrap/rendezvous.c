// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Ranks exchange their peer info, and all compute the same roster from it.
 * Those that share a host then share memory, and the leaders open a flow.
 *
 * If the exchange ran over a flow and no two ranks share a host, that flow
 * becomes the job's. In a job of one host it stays open, idle: it holds the
 * job's port, so a second process that claims a rank is still refused.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "flow.h"
#include "descriptors.h"
#include "lane_setup.h"
#include "rendezvous.h"
#include "root.h"
#include "lib/bootstrap/key/agreement.h"
#include "lib/transport/shm/shm.h"
#include "lib/transport/spans.h"
#include "util/private_fd.h"
#include "util/text.h"

/* The version of the exchanges, and of the layout of shared memory. */
#define VERSION 4

struct rendezvous {
	const struct ina_env *env;
	struct ina_exchange *ex;
	int listener, claim;
	struct ina_shm *shm;
	struct ina_owner_config config; /* of the leaders' flow */
	struct ina_roster roster;
	struct ina_lane_count lanes;
	struct ina_peer_info peers[INA_RANKS_MAX];
	struct ina_shm_peer shm_peers[INA_RANKS_MAX];
};

static int describe_self(struct rendezvous *r, struct ina_peer_info *peer)
{
	peer->version = VERSION;
	ina_lanes_set_limits(r->env, peer);
	peer->uid = geteuid();
	peer->needs_flow = r->env->required;
	peer->fixed = r->env->fixed;
	peer->order = r->env->order;
	ina_netns_id_read(&peer->netns);
	if (r->env->shm && peer->netns.inode) {
		r->listener = ina_fd_listen("rank", r->env->seed);
		peer->socket = r->listener < 0 ? 0 : r->env->seed;
	}
	return ina_random(peer->secret, sizeof(peer->secret), r->ex->error);
}

static int check_peer(const struct ina_peer_info *peers, u32 rank, char *error)
{
	const struct ina_peer_info *peer = &peers[rank];

	if (peer->version != VERSION)
		return ina_explain(
			error, -EPROTO,
			"rank %u runs another version of libina; install the same on all hosts",
			rank);
	if (peer->fixed != peers->fixed)
		return ina_explain(
			error, -EINVAL,
			"floats are %s on rank 0 and %s on rank %u; give all ranks the same INA_FLOATS",
			peers->fixed ? "fixed" : "native",
			peer->fixed ? "fixed" : "native", rank);
	return 0;
}

static int exchange_peer_info(struct rendezvous *r, int err)
{
	struct ina_exchange *ex = r->ex;
	struct ina_peer_info peer = {};

	err = ina_exchange(ex, err ?: describe_self(r, &peer), &peer,
			   sizeof(peer));
	if (err)
		return err;
	for (u32 rank = 0; rank < ex->size; rank++) {
		memcpy(&r->peers[rank], ina_exchanged(ex, rank, sizeof(peer)),
		       sizeof(peer));
		err = check_peer(r->peers, rank, ex->error);
		if (err)
			return err;
	}
	ina_roster_make(&r->roster, r->peers, ex->size);
	return ina_lanes_upper_bound(r->peers, ex->size, &r->lanes, ex->error);
}

static bool shares_memory(const struct rendezvous *r)
{
	return r->roster.hosts < r->roster.size;
}

static void list_shm_peers(struct rendezvous *r)
{
	for (u32 rank = 0; rank < r->ex->size; rank++) {
		struct ina_shm_peer *peer = &r->shm_peers[rank];

		peer->socket = r->peers[rank].socket;
		peer->uid = r->peers[rank].uid;
		memcpy(peer->secret, r->peers[rank].secret, INA_KEY_BYTES);
	}
}

static int share_memory(struct rendezvous *r)
{
	struct ina_owner_config config = r->env->config;
	struct ina_exchange *ex = r->ex;
	int err;

	/* If there turn out to be fewer lanes, some pages are never touched. */
	if (r->roster.hosts > 1)
		config.ring_bytes = config.ring_bytes / INA_SPANS *
				    ina_spans(r->lanes.lanes);
	list_shm_peers(r);
	err = ina_shm_new(&r->roster, &config, &r->shm, ex->error);
	if (!err)
		err = ina_shm_send_memory(r->shm, r->shm_peers, ex->error);
	err = ina_exchange(ex, err, NULL, 0);
	if (err)
		return err;
	err = ina_shm_attach(r->shm, r->listener, &r->shm_peers[ex->rank],
			     ex->error);
	return ina_exchange(ex, err, NULL, 0);
}

static bool all_in_one_netns(const struct rendezvous *r)
{
	for (u32 rank = 1; rank < r->roster.size; rank++)
		if (!ina_netns_id_equal(&r->peers[0].netns,
					&r->peers[rank].netns))
			return false;
	return true;
}

static int describe_flow(struct rendezvous *r)
{
	struct ina_owner_config *config = &r->config;
	int err;

	config->rank = r->roster.host_of[r->ex->rank];
	config->job.size = r->roster.hosts;
	if (shares_memory(r))
		config->timeout_ms += ina_shm_grace_ms(config->timeout_ms);
	err = ina_root_choose(r->env, r->ex, &r->roster, all_in_one_netns(r),
			      &config->job.root, &r->claim);
	if (r->ex->gather && !r->env->numbered)
		config->id = ntohs(config->job.root.port);
	return err;
}

static void close_flow(struct ina_owner **flow)
{
	if (*flow)
		(*flow)->ops->close(*flow);
	*flow = NULL;
}

/* Leaves the leaders' flow in ex->flow, and the other ranks none. */
static int open_flow(struct rendezvous *r)
{
	struct ina_exchange *ex = r->ex;
	int err = 0;

	if (shares_memory(r))
		close_flow(&ex->flow);
	if (!ina_roster_leads(&r->roster, ex->rank))
		return 0;
	if (!ex->flow)
		err = ina_transport_open(r->env, &r->config, &ex->flow,
					 ex->error);
	err = err ?: ina_transport_check(r->env, ex->flow, ex->error);
	if (err)
		return err;
	return ina_lanes_open(r->env, &r->config, r->lanes,
			      ina_roster_count(&r->roster, r->config.rank),
			      &ex->flow, ex->error);
}

static int run_rendezvous(struct rendezvous *r, int err,
			  struct ina_owner **owner)
{
	struct ina_exchange *ex = r->ex;

	err = exchange_peer_info(r, err);
	if (!err && shares_memory(r))
		err = share_memory(r);
	if (!err && r->roster.hosts > 1 && (!ex->flow || shares_memory(r)))
		err = describe_flow(r);
	if (!err && ex->gather)
		err = ina_key_agree(ex, ex->key);
	if (err)
		return err;
	memcpy(r->config.job.key, ex->key, INA_KEY_BYTES);
	if (r->roster.hosts > 1)
		err = open_flow(r);
	if (r->shm)
		err = ina_shm_start(r->shm, err, ex->flow, ex->error);
	if (err)
		return err;
	*owner = r->shm ? ina_shm_owner(r->shm) : ex->flow;
	r->shm = NULL;
	ex->flow = NULL;
	return 0;
}

/*
 * A job with dedicated reducers keeps its first flow and shares no memory: the
 * reducers are ranks of that flow, which a roster would renumber.
 */
static int finish_with_reducers(const struct ina_env *env,
				struct ina_exchange *ex,
				struct ina_owner **owner)
{
	int err = ina_transport_check(env, ex->flow, ex->error);

	if (err)
		close_flow(&ex->flow);
	*owner = ex->flow;
	return err;
}

static int open_first_flow(const struct ina_env *env, struct ina_exchange *ex)
{
	struct ina_owner_config config = env->config;

	memcpy(ex->key, config.job.key, INA_KEY_BYTES);
	config.idle_on_one_host = env->shm && !env->required &&
				  !config.job.dedicated;
	return ina_transport_open(env, &config, &ex->flow, ex->error);
}

int ina_rendezvous(const struct ina_env *env, struct ina_exchange *ex, int err,
		   struct ina_owner **owner)
{
	struct rendezvous *r;

	/* One more is for the socket by which ranks share memory. */
	err = err ?: ina_descriptors_check(INA_FLOW_DESCRIPTORS + 1, ex->error);
	if (!err && ex->gather)
		err = ina_transport_available(env, ex->error);
	if (!ex->gather) {
		err = err ?: open_first_flow(env, ex);
		if (err)
			return err;
	}
	if (env->config.job.dedicated)
		return finish_with_reducers(env, ex, owner);
	r = calloc(1, sizeof(*r));
	if (r) {
		r->env = env;
		r->ex = ex;
		r->config = env->config;
		r->listener = -1;
		r->claim = -1;
		err = run_rendezvous(r, err, owner);
		ina_shm_free(r->shm);
		ina_fd_close(&r->listener);
		ina_fd_close(&r->claim);
		free(r);
	} else {
		err = ina_explain(ex->error, -ENOMEM, "out of memory");
		ina_exchange(ex, err, NULL, sizeof(struct ina_peer_info));
	}
	/*
	 * Close without an abort, which other ranks could report in place of
	 * the real reason.
	 */
	close_flow(&ex->flow);
	return err;
}
