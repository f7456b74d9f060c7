// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * All that libina receives outside a flow: the other ranks' peer info, offers,
 * probes, public keys and errors, its leader's shared memory, their faults, and
 * inad's messages. Another rank's entry in an exchange is this rank's own,
 * changed by the input.
 */
#include <errno.h>
#include <lib/transport/shm/shm.h>
#include <lib/transport/shm/state.h>
#include <lib/bootstrap/peer_info.h>
#include <lib/bootstrap/rendezvous.h>
#include <lib/collective/tag.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agent.h"

/* Finding the root takes at most 40 exchanges. */
#define EXCHANGES_MAX 64
#define RING_BYTES 4096
#define ROOT_PORT 23002
#define SEED 7

/* As in exchange.c. */
struct entry {
	s32 err;
	u16 rank, size;
	u8 body[];
};

struct mock_flow {
	struct ina_owner owner;
	u32 rank, size;
};

static struct input *script;
static struct ina_exchange ex;
static struct ina_peer_info own_peer;
static u32 exchanges;
static bool asks_inad;
static int listener;

static void send_memory(void)
{
	struct mock_message mock_message = { own_peer.secret,
					     .size = INA_KEY_BYTES };
	u32 how = take(script, 1);

	take_patch(script, own_peer.secret, INA_KEY_BYTES);
	mock_message.size -= how / 8;
	if (!(how & 1))
		mock_message.passed = socket(AF_UNIX, SOCK_SEQPACKET, 0);
	mock_message.passed = mock_message.passed < 0 ? 0 : mock_message.passed;
	mock_write(mock_call(listener, own_peer.uid + (how & 2)),
		   &mock_message);
}

static int gather(void *arg, const void *mine, void *all, size_t bytes)
{
	const struct mock_flow *self = arg;
	const struct entry *own = mine;
	u32 how = take(script, 1);

	MUST(++exchanges <= EXCHANGES_MAX);
	if (exchanges == 1 && !own->err) {
		memcpy(&own_peer, own->body, sizeof(own_peer));
		listener = mock_bound(SOCK_SEQPACKET, 0);
	}
	for (u32 i = how % 4; exchanges == 2 && i; i--)
		send_memory();
	for (u32 rank = 0; rank < self->size; rank++) {
		struct entry *entry = memcpy(all + rank * bytes, mine, bytes);

		if (rank == self->rank)
			continue;
		entry->rank = rank;
		if (exchanges == 1)
			((struct ina_peer_info *)entry->body)->netns.inode +=
				rank % (1 + how % 8);
		if (rank < 4)
			take_patch(script, entry, bytes);
	}
	return how == 255 ? -EIO : 0;
}

void mock_sent(int fd, const struct mock_message *mock_message)
{
}

void mock_wait(int fd)
{
	struct {
		u64 nonce;
		u32 rank, index;
	} probe[2] = { { .nonce = SEED } };
	u32 how;

	if (asks_inad) {
		agent_say(script, fd);
		return;
	}
	how = take(script, 1);
	if (!how)
		return;
	probe->rank = how % 8;
	probe->index = how / 8 % 4;
	if (how & 32)
		take_patch(script, probe, sizeof(probe));
	mock_write(fd,
		   &(struct mock_message){ probe, .size = sizeof(*probe) - 2 +
							  (how / 64 + 2) % 4 });
}

u32 __wrap_ina_local_addresses(const char *ifname, bool one_netns,
			       struct ina_addr *addrs, u32 most)
{
	u32 count = ina_min(take(script, 1), most);

	for (u32 i = 0; i < count; i++)
		addrs[i] =
			(struct ina_addr){ .ip = { i % 2, 0, 0xffff0000, i } };
	return count;
}

void __wrap_ina_netns_id_read(struct ina_netns_id *id)
{
	*id = (struct ina_netns_id){ "boot", 1 };
}

static int post(struct ina_owner *flow, const struct ina_message *message)
{
	const struct mock_flow *self = (struct mock_flow *)flow;
	size_t bytes = message->bytes / self->size;
	u64 mine[1 + INA_EXCHANGE_BYTES / sizeof(u64)];

	memcpy(mine, flow->ring + self->rank * bytes, bytes);
	return gather(flow, mine, flow->ring, bytes);
}

static int wait_for_ranks(struct ina_owner *flow)
{
	return 0;
}

static void get_fault(struct ina_owner *flow, struct ina_fault *fault,
		      char text[INA_ERROR_BYTES])
{
	*fault = (struct ina_fault){ .cause = INA_CAUSE_MISMATCH };
	fault->message[0].tag = take(script, 8);
	fault->message[1].tag = take(script, 8);
	take_patch(script, fault, sizeof(*fault));
	strcpy(text, "the flow failed");
	ina_explain_call_mismatch(fault, text);
}

static void close_flow(struct ina_owner *flow)
{
	free(flow);
}

int __wrap_ina_transport_open(const struct ina_env *env,
			      const struct ina_owner_config *config,
			      struct ina_owner **owner, char *error)
{
	static const struct ina_owner_ops ops = { .post = post,
						  .wait = wait_for_ranks,
						  .fault = get_fault,
						  .close = close_flow };
	static u64 ring[sizeof(ex.all) / sizeof(u64)];
	struct mock_flow *flow = malloc(sizeof(*flow));

	MUST(config->rank < config->job.size && config->job.root.port);
	*flow = (struct mock_flow){ { .ops = &ops, .ring = ring },
				    config->rank,
				    config->job.size };
	*owner = &flow->owner;
	return 0;
}

int __wrap_ina_transport_available(const struct ina_env *env, char *error)
{
	return 0;
}

int __wrap_ina_transport_check(const struct ina_env *env,
			       struct ina_owner *owner, char *error)
{
	return 0;
}

/* The memory is shared with nobody, and no thread watches it. */
REAL(mmap);

void *__wrap_mmap(void *at, size_t size, int access, int flags, int fd,
		  off_t offset)
{
	return __real_mmap(at, size, access,
			   flags | (mock_is_open(fd) ? MAP_ANONYMOUS : 0), fd,
			   offset);
}

int __wrap_ina_shm_watch(struct ina_shm *shm, char *error)
{
	return 0;
}

int __wrap_ina_shm_start(struct ina_shm *shm, int err, struct ina_owner *flow,
			 char *error)
{
	const struct ina_roster *roster = &shm->roster;
	struct ina_ranks seen = {};

	for (u32 host = 0; host < roster->hosts; host++)
		for (u32 i = roster->first[host]; i < roster->first[host + 1];
		     i++) {
			MUST(roster->host_of[roster->order[i]] == host);
			ina_ranks_add(&seen, roster->order[i]);
		}
	MUST(ina_ranks_count(&seen) == ex.size);
	strcpy(error, "this is far enough");
	return -ECANCELED;
}

static void run_rendezvous(u32 how)
{
	static const u32 sizes[] = { 2, 3, 4, 5, 8, 9, 33, INA_RANKS_MAX };
	struct ina_env env = { .tune = INA_TUNABLES_DEFAULT,
			       .seed = SEED,
			       .lanes = how & 4 ? 3 : 1,
			       .shm = how & 2,
			       .required = how & 8,
			       .config.timeout_ms = how & 8 ? 600000 : 500,
			       .config.ring_bytes = RING_BYTES };
	struct ina_owner *owner = NULL;
	int err;

	memset(&ex, 0, offsetof(struct ina_exchange, all));
	ex.size = env.config.job.size = sizes[how / 32];
	ex.rank = env.config.rank = take(script, 1) % ex.size;
	if (how & 16)
		env.config.job.root.port = htons(ROOT_PORT);
	else
		ex.gather = gather;
	ex.arg = &(struct mock_flow){ .rank = ex.rank, .size = ex.size };
	exchanges = 0;
	err = ina_rendezvous(&env, &ex, 0, &owner);
	MUST(err <= 0 && err > -4096);
	if (err)
		MUST_EXPLAIN(ex.error);
	else
		owner->ops->close(owner);
}

bool fuzz(struct input *input)
{
	u32 how = take(input, 1);

	script = input;
	asks_inad = how & 1;
	if (asks_inad)
		agent_run(input);
	else
		run_rendezvous(how);
	MUST(!mock_open_count());
	return true;
}
