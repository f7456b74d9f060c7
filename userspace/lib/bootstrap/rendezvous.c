// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Ranks show each other their cards, and all make the same roster of them.
 * Those that share a host then share memory, and the leaders open a flow.
 *
 * Where the ranks have met by a flow and no two share a host, that flow is the
 * job's. On a single host it stays open, idle: it holds the job's port, and so
 * a second process that claims a rank is still refused.
 */
#include <arpa/inet.h>
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "channel.h"
#include "descriptors.h"
#include "key_agreement.h"
#include "lanes.h"
#include "lib/transport/shm/shm.h"
#include "rendezvous.h"
#include "util/private_fd.h"
#include "root.h"
#include "util/text.h"

/* Of the exchanges, and of the memory that ranks share. */
#define VERSION 4

struct meeting {
	const struct ina_env *env;
	struct ina_exchange *ex;
	int door, claim;
	struct ina_local *local;
	struct ina_owner_config config; /* of the leaders' flow */
	struct ina_roster roster;
	struct ina_lane_count lanes;
	struct ina_card cards[INA_RANKS_MAX];
};

static int write_card(struct meeting *m, struct ina_card *card)
{
	card->version = VERSION;
	ina_lanes_write_card(m->env, card);
	card->uid = geteuid();
	card->needs_flow = m->env->required;
	card->fixed = m->env->fixed;
	card->order = m->env->order;
	ina_place_find(&card->place);
	if (m->env->shm && card->place.namespace) {
		m->door = ina_fd_listen("rank", m->env->seed);
		card->door = m->door < 0 ? 0 : m->env->seed;
	}
	return ina_random(card->secret, sizeof(card->secret), m->ex->error);
}

static int check_card(const struct ina_card *cards, u32 rank, char *error)
{
	const struct ina_card *card = &cards[rank];

	if (card->version != VERSION)
		return ina_explain(
			error, -EPROTO,
			"rank %u runs another version of libina; install the same on all hosts",
			rank);
	if (card->fixed != cards->fixed)
		return ina_explain(
			error, -EINVAL,
			"floats are %s on rank 0 and %s on rank %u; give all ranks the same INA_FLOATS",
			cards->fixed ? "fixed" : "native",
			card->fixed ? "fixed" : "native", rank);
	return 0;
}

static int show_cards(struct meeting *m, int err)
{
	struct ina_exchange *ex = m->ex;
	struct ina_card card = {};

	err = ina_exchange(ex, err ?: write_card(m, &card), &card,
			   sizeof(card));
	if (err)
		return err;
	for (u32 rank = 0; rank < ex->size; rank++) {
		memcpy(&m->cards[rank], ina_exchanged(ex, rank, sizeof(card)),
		       sizeof(card));
		err = check_card(m->cards, rank, ex->error);
		if (err)
			return err;
	}
	ina_roster_make(&m->roster, m->cards, ex->size);
	return ina_lanes_read_cards(m->cards, ex->size, &m->lanes, ex->error);
}

static bool shares(const struct meeting *m)
{
	return m->roster.hosts < m->roster.size;
}

static int share_memory(struct meeting *m)
{
	struct ina_owner_config config = m->env->config;
	struct ina_exchange *ex = m->ex;
	int err;

	/* If there turn out to be fewer lanes, some pages are never touched. */
	if (m->roster.hosts > 1)
		config.ring_bytes = config.ring_bytes / INA_SPANS *
				    ina_spans(m->lanes.lanes);
	err = ina_local_new(&m->roster, &config, &m->local, ex->error);
	if (!err)
		err = ina_local_invite(m->local, m->cards, ex->error);
	err = ina_exchange(ex, err, NULL, 0);
	if (err)
		return err;
	err = ina_local_enter(m->local, m->door, &m->cards[ex->rank],
			      ex->error);
	return ina_exchange(ex, err, NULL, 0);
}

static bool all_nearby(const struct meeting *m)
{
	for (u32 rank = 1; rank < m->roster.size; rank++)
		if (!ina_place_same(&m->cards[0].place, &m->cards[rank].place))
			return false;
	return true;
}

static int describe_flow(struct meeting *m)
{
	struct ina_owner_config *config = &m->config;
	int err;

	config->rank = m->roster.host_of[m->ex->rank];
	config->job.size = m->roster.hosts;
	if (shares(m))
		config->timeout_ms += ina_local_grace_ms(config->timeout_ms);
	err = ina_root_choose(m->env, m->ex, &m->roster, all_nearby(m),
			      &config->job.root, &m->claim);
	if (m->ex->gather && !m->env->numbered)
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
static int open_flow(struct meeting *m)
{
	struct ina_exchange *ex = m->ex;
	int err = 0;

	if (shares(m))
		close_flow(&ex->flow);
	if (!ina_roster_leads(&m->roster, ex->rank))
		return 0;
	if (!ex->flow)
		err = ina_wire_open(m->env, &m->config, &ex->flow, ex->error);
	err = err ?: ina_wire_check(m->env, ex->flow, ex->error);
	if (err)
		return err;
	return ina_lanes_open(m->env, &m->config, m->lanes,
			      ina_roster_count(&m->roster, m->config.rank),
			      &ex->flow, ex->error);
}

static int meet(struct meeting *m, int err, struct ina_owner **owner)
{
	struct ina_exchange *ex = m->ex;

	err = show_cards(m, err);
	if (!err && shares(m))
		err = share_memory(m);
	if (!err && m->roster.hosts > 1 && (!ex->flow || shares(m)))
		err = describe_flow(m);
	if (!err && ex->gather)
		err = ina_key_agree(ex, ex->key);
	if (err)
		return err;
	memcpy(m->config.job.key, ex->key, INA_KEY_BYTES);
	if (m->roster.hosts > 1)
		err = open_flow(m);
	if (m->local)
		err = ina_local_start(m->local, err, ex->flow, ex->error);
	if (err)
		return err;
	*owner = m->local ? ina_local_owner(m->local) : ex->flow;
	m->local = NULL;
	ex->flow = NULL;
	return 0;
}

/* Dedicated reducers have ranks of the flow, which a roster would renumber. */
static int meet_apart(const struct ina_env *env, struct ina_exchange *ex,
		      struct ina_owner **owner)
{
	int err = ina_wire_check(env, ex->flow, ex->error);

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
	return ina_wire_open(env, &config, &ex->flow, ex->error);
}

int ina_meet(const struct ina_env *env, struct ina_exchange *ex, int err,
	     struct ina_owner **owner)
{
	struct meeting *m;

	/* One more is for the socket by which ranks share memory. */
	err = err ?: ina_descriptors_check(INA_FLOW_DESCRIPTORS + 1, ex->error);
	if (!err && ex->gather)
		err = ina_wire_possible(env, ex->error);
	if (!ex->gather) {
		err = err ?: open_first_flow(env, ex);
		if (err)
			return err;
	}
	if (env->config.job.dedicated)
		return meet_apart(env, ex, owner);
	m = calloc(1, sizeof(*m));
	if (m) {
		m->env = env;
		m->ex = ex;
		m->config = env->config;
		m->door = -1;
		m->claim = -1;
		err = meet(m, err, owner);
		ina_local_free(m->local);
		ina_fd_close(&m->door);
		ina_fd_close(&m->claim);
		free(m);
	} else {
		err = ina_explain(ex->error, -ENOMEM, "out of memory");
		ina_exchange(ex, err, NULL, sizeof(struct ina_card));
	}
	/* No abort: it could hide the same reason from other ranks. */
	close_flow(&ex->flow);
	return err;
}
