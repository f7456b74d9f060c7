// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* What the engine needs for a flow: a port, a route, memory. */

#include <errno.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <unistd.h>

#include "agent.h"
#include "loop.h"
#include "setup.h"
#include "util/clock.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "util/text.h"
#include "control/rank/tune.h"

#define PORT_RETRY_US 20000

/*
 * A flow of the module keeps its port after its process has gone, for ranks that
 * may lack results. Returns the time by which any such flow has ended.
 */
static u64 port_free_by(const struct ina_engine *engine,
			const struct ina_tunables *tune)
{
	return ina_min(ina_now_ns() + ina_linger_max(tune),
		       engine->host.hs.deadline);
}

static int bind_root(struct ina_engine *engine, const struct ina_tunables *tune,
		     char *error)
{
	const struct ina_addr *root = &engine->host.hs.job.root;
	u64 until = port_free_by(engine, tune);
	int err;

	for (;;) {
		err = ina_udp_bind(engine->udp, ina_addr_is_v4(root),
				   ntohs(root->port));
		if (err != -EADDRINUSE || ina_now_ns() >= until ||
		    !ina_module_usable())
			break;
		usleep(PORT_RETRY_US);
	}
	if (!err)
		return 0;
	return ina_explain(
		error, err, "rank 0 cannot take UDP port %u: %s%s",
		ntohs(root->port), strerror(-err),
		err == -EADDRINUSE ?
			"; is another process rank 0, of this job or another?" :
			"");
}

static int bind_rank(struct ina_engine *engine, const struct ina_tunables *tune,
		     char *error)
{
	const struct ina_handshake *hs = &engine->host.hs;
	int err = -EADDRINUSE;

	for (u32 i = 0; err == -EADDRINUSE; i++) {
		u16 port = ina_pick_rank_port(tune, hs->first_seq, i);

		if (!port)
			break;
		if (port != ntohs(hs->job.root.port))
			err = ina_udp_bind(engine->udp,
					   ina_addr_is_v4(&hs->job.root), port);
	}
	if (!err)
		return 0;
	return ina_explain(
		error, err,
		"rank %u cannot take a UDP port from %u to %u: %s; the tunables port_min and port_max set the range",
		hs->rank, ina_first_rank_port(tune), tune->port_max,
		strerror(-err));
}

static int open_socket(struct ina_engine *engine,
		       const struct ina_tunables *tune, char *error)
{
	const struct ina_handshake *hs = &engine->host.hs;
	union ina_sockaddr name = {};
	socklen_t size = sizeof(name);
	int err = ina_udp_open(ina_addr_is_v4(&hs->job.root), engine->ifname);

	if (err < 0)
		return ina_explain(error, err,
				   "cannot open a UDP socket%s%s: %s",
				   *engine->ifname ? " on interface " : "",
				   engine->ifname, strerror(-err));
	ina_fd_keep_in(&engine->udp, err);
	ina_udp_set_dscp(engine->udp, tune->dscp);
	ina_batches_start(engine->udp, &engine->in, &engine->out);
	err = hs->rank ? bind_rank(engine, tune, error) :
			 bind_root(engine, tune, error);
	getsockname(engine->udp, &name.any, &size);
	engine->local.port = name.v4.sin_port;
	return err;
}

static int choose_payload(struct ina_engine *engine, char *error)
{
	const struct ina_handshake *hs = &engine->host.hs;
	u32 least =
		ina_overhead(ina_addr_is_v4(&hs->job.root)) + INA_PAYLOAD_MIN;
	struct ina_addr source;
	int mtu;

	if (!hs->payload)
		return ina_explain(error, -EINVAL,
				   "an MTU of %u is too small; ina needs %u",
				   hs->job.mtu, least);
	if (!hs->rank)
		return 0;
	mtu = ina_udp_route(&hs->job.root, engine->ifname, &source);
	if (mtu < 0)
		return ina_explain(error, mtu, "cannot reach rank 0 (%s): %s",
				   ina_addr_text(&hs->job.root),
				   strerror(-mtu));
	if (mtu && !ina_host_limit_mtu(&engine->host, mtu))
		return ina_explain(
			error, -EMSGSIZE,
			"the route to rank 0 at %s has an MTU of %d, and ina needs %u",
			ina_addr_text(&hs->job.root), mtu, least);
	return 0;
}

int ina_engine_prepare(struct ina_engine *engine,
		       const struct ina_owner_config *config, char *error)
{
	struct ina_host_entropy entropy;
	struct ina_tunables tune;
	int err = ina_tune_load(&tune, error);

	if (err)
		return err;
	if (getentropy(&entropy, sizeof(entropy)))
		return ina_explain(error, -errno, "no random numbers: %s",
				   strerror(errno));
	memcpy(engine->ifname, config->ifname, sizeof(engine->ifname));
	engine->affinity = config->affinity;
	engine->endpoints = config->endpoints;
	engine->wants_fast_path = config->wants_fast_path;
	engine->idle = config->idle_on_one_host;
	ina_host_prepare(&engine->host, &config->job, config->id, config->rank,
			 &entropy);
	tune.timeout_ms = config->timeout_ms ?: tune.timeout_ms;
	ina_host_connect(&engine->host, &tune, ina_now_ns());
	return open_socket(engine, &tune, error) ?:
						   choose_payload(engine, error);
}

/* The address that ranks on other hosts know this one by, if there are any. */
static void find_local_address(struct ina_engine *engine)
{
	const struct ina_handshake *hs = &engine->host.hs;
	struct ina_addr source = hs->job.root;

	for (u32 rank = 0; rank < hs->job.size; rank++) {
		if (ina_addr_is_loopback(&hs->peer[rank]))
			continue;
		if (rank || hs->rank)
			ina_udp_route(&hs->peer[rank], engine->ifname, &source);
		break;
	}
	memcpy(engine->local.ip, source.ip, sizeof(source.ip));
}

static void *map_memory(struct ina_engine *engine, int fd, u32 ring_bytes)
{
	void *memory;

	engine->memory_bytes = ina_memory_bytes(ring_bytes);
	memory = mmap(NULL, engine->memory_bytes, PROT_READ | PROT_WRITE,
		      fd < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED, fd, 0);
	if (memory == MAP_FAILED)
		return NULL;
	madvise(memory, engine->memory_bytes, MADV_DONTFORK);
	if (fd < 0)
		ina_affinity_bind(&engine->affinity, memory,
				  engine->memory_bytes);
	return memory;
}

static struct ina_memory *take_memory(struct ina_engine *engine,
				      struct ina_agent_offer *offer,
				      u32 ring_bytes)
{
	if (offer->memory_fd >= 0) {
		void *memory = map_memory(engine, offer->memory_fd, ring_bytes);

		if (memory)
			return memory;
		snprintf(engine->owner.no_fast_path,
			 sizeof(engine->owner.no_fast_path),
			 "cannot map the flow's memory: %s", strerror(errno));
		close(offer->memory_fd);
		offer->memory_fd = -1;
	}
	return map_memory(engine, -1, ring_bytes);
}

/* A window of results and one of contributions must fit the socket. */
static void fit_window(struct ina_engine *engine)
{
	u32 fits =
		ina_udp_capacity(engine->udp, engine->host.hs.params.payload);

	ina_host_fit(&engine->host, fits / 2);
}

int ina_engine_start(struct ina_engine *engine, u32 ring_bytes, char *error)
{
	struct ina_agent_offer offer;
	struct ina_memory *memory;

	find_local_address(engine);
	ina_agent_ask(engine, &offer);
	memory = take_memory(engine, &offer, ring_bytes);

	pthread_mutex_lock(&engine->mutex);
	ina_fd_keep_in(&engine->agent, offer.agent);
	ina_fd_keep_in(&engine->memory_fd, offer.memory_fd);
	if (memory) {
		engine->wants_agent = offer.agent >= 0 || offer.stopped;
		engine->fast = offer.memory_fd >= 0;
		engine->owner.ring = memory->ring;
		engine->owner.ring_bytes = ring_bytes;
		engine->owner.direct = true;
		ina_host_start_batched(&engine->host, memory, ring_bytes,
				       engine->fast, ina_now_ns());
		fit_window(engine);
		ina_agent_take_routes(engine, &offer.routes);
		ina_engine_wake_thread(engine);
	}
	pthread_mutex_unlock(&engine->mutex);
	if (!memory)
		return ina_explain(error, -ENOMEM,
				   "no memory for a ring of %u bytes",
				   ring_bytes);
	return 0;
}
