// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Packets into a host in each of its roles: root, joiner, sender and reducer.
 * The input is a job's network and its applications. It loses, repeats and
 * reorders what the hosts send, and forges packets from that.
 */
#include "job.h"
#include "owner.h"

#define STEPS_MAX 64
#define DELIVERIES_MAX 1500

static u32 deliveries;

static void deliver(const struct datagram *datagram, bool ce)
{
	if (deliveries++ < DELIVERIES_MAX)
		job_deliver(datagram, ce);
}

static void deliver_some(struct input *input)
{
	u32 how = take(input, 1);

	for (u32 i = how % 128; i && job.head != job.tail; i--)
		deliver(&job.queue[job.head++ % JOB_QUEUE], how & 128);
}

static void lose_some(struct input *input)
{
	job.head += ina_min(take(input, 1), job.tail - job.head);
}

/* One of the latest packets, delivered or not; header-only if there is none yet. */
static void take_datagram(struct input *input, struct datagram *datagram)
{
	u32 back = take(input, 1);

	memset(datagram, 0, sizeof(*datagram));
	datagram->size = sizeof(struct ina_hdr);
	if (job.tail) {
		const struct datagram *old =
			&job.queue[(job.tail - 1 -
				    back % ina_min(job.tail, JOB_QUEUE)) %
				   JOB_QUEUE];

		memcpy(datagram, old,
		       offsetof(struct datagram, packet) + old->size);
	}
}

static void repeat(struct input *input)
{
	struct datagram datagram;

	take_datagram(input, &datagram);
	deliver(&datagram, false);
}

static void take_forgery(struct input *input, struct datagram *datagram)
{
	u32 how, len;

	take_datagram(input, datagram);
	how = take(input, 1);
	len = datagram->size - sizeof(struct ina_hdr);
	if (how & 1)
		datagram->to = job_take_host(input);
	if (how & 2)
		len = take(input, 1) * INA_GRANULE %
		      (INA_PAYLOAD_MAX + INA_GRANULE);
	if (how & 4)
		take_patch(input, datagram->packet.payload, ina_min(len, 256));
	take_patch(input, &datagram->packet.hdr, sizeof(struct ina_hdr));
	datagram->size = ina_packet_set_check(&datagram->packet, len);
}

/* The forger is a rank of the job, and so has its key. */
static void prove(struct datagram *datagram)
{
	u32 len = datagram->size - sizeof(struct ina_hdr);

	if (ina_is_handshake(datagram->packet.hdr.type) && len)
		ina_proof_seal(&job.host[0].hs, &datagram->packet, len);
	else
		ina_packet_set_check(&datagram->packet, len);
}

static void forge(struct input *input)
{
	struct datagram datagram;

	take_forgery(input, &datagram);
	prove(&datagram);
	job.forged = true;
	deliver(&datagram, false);
}

/* The same from each of the ranks that have no host here. */
static void forge_crowd(struct input *input)
{
	struct datagram datagram;
	struct ina_hdr *hdr = &datagram.packet.hdr;

	take_forgery(input, &datagram);
	job.forged = true;
	/* A second hello answers rank 0's poll. */
	for (int i = hdr->type == INA_PKT_HELLO ? 2 : 1; i; i--)
		for (u32 rank = job.hosts; rank < job.size; rank++) {
			datagram.from = hdr->rank = rank;
			ina_ranks_clear(&hdr->ranks);
			ina_ranks_add(&hdr->ranks, rank);
			prove(&datagram);
			deliver(&datagram, false);
		}
}

/* A new process takes over a rank that has not been welcomed yet. */
static void restart_rank(struct input *input)
{
	struct ina_host *host = &job.host[job_take_host(input)];

	if (host->hs.agreed || !host->hs.rank)
		return;
	job.forged = true;
	host->hs.nonce++;
	host->hs.cookie = 0;
	host->hs.parts = 0;
	host->hs.hello_due = true;
	job_run(host->hs.rank);
}

/* Of any version. */
static bool is_hello(const struct ina_packet *packet)
{
	return packet->hdr.type % 16 == INA_PKT_HELLO % 16;
}

/* These have no check that this version can verify. */
static bool is_unchecked(const struct ina_packet *packet)
{
	return packet->hdr.type == INA_PKT_WAKE ||
	       packet->hdr.type == INA_PKT_VERSION ||
	       (is_hello(packet) && packet->hdr.type != INA_PKT_HELLO);
}

static bool knows_secret(const struct ina_host *host,
			 const struct datagram *datagram)
{
	const struct ina_packet *packet = &datagram->packet;

	if (packet->hdr.type == INA_PKT_VERSION ||
	    ina_is_key_refusal(&packet->hdr))
		return packet->hdr.token == host->hs.nonce && !host->hs.cookie;
	if (ina_is_handshake(packet->hdr.type))
		return datagram->size >= sizeof(packet->hdr) &&
		       ina_proof_valid(&host->hs, packet,
				       datagram->size - sizeof(packet->hdr));
	if (is_hello(packet))
		return ina_keys_equal(packet->hello.proof, host->hs.job.key);
	return packet->hdr.token == host->hs.params.token;
}

/* Such a packet may only change counters, and get one refusal that is no larger. */
static void send_in_vain(struct input *input)
{
	static struct ina_handshake hs;
	static struct ina_flow flow;
	struct datagram datagram;
	struct ina_host *host;

	take_forgery(input, &datagram);
	datagram.size = (datagram.size + take(input, 1)) %
			(sizeof(datagram.packet) + 1);
	datagram.from = JOB_STRANGER;
	datagram.to %= job.hosts;
	host = &job.host[datagram.to];
	if (knows_secret(host, &datagram) &&
	    (is_unchecked(&datagram.packet) ||
	     ina_packet_intact(&datagram.packet, datagram.size)))
		return;
	job_run(datagram.to);
	memcpy(&hs, &host->hs, sizeof(hs));
	if (host->memory)
		memcpy(&flow, &host->memory->flow, sizeof(flow));
	ina_host_input(host, &datagram.packet, datagram.size,
		       &(struct ina_addr){}, false, job.now);
	MUST(unchanged(&hs, &host->hs, sizeof(hs)));
	MUST(!host->reply_due || ((ina_is_key_refusal(&host->reply) ||
				   host->reply.type == INA_PKT_VERSION) &&
				  datagram.size >= sizeof(host->reply)));
	host->reply_due = false;
	if (!host->memory)
		return;
	flow.count = host->memory->flow.count;
	MUST(unchanged(&flow, &host->memory->flow, sizeof(flow)));
}

/* From a rank of this job. Only a job that has not formed yet may fail for it. */
static void hello_of_another_version(struct input *input)
{
	u32 version = take(input, 1) % 16, rank = take(input, 1);
	const struct ina_addr from = job_addr(rank);
	struct ina_packet hello = { .hdr = { .type = version * 16 +
						     INA_PKT_HELLO % 16,
					     .rank = rank } };
	struct ina_host *root = job.host;
	u32 cause = root->hs.fault.cause;
	bool awaited = !root->hs.agreed && !cause && rank < job.size &&
		       !ina_ranks_has(&root->hs.present, rank);

	if (version == INA_WIRE_VERSION)
		return;
	memcpy(hello.hello.proof, root->hs.job.key, INA_KEY_BYTES);
	ina_host_input(root, &hello, sizeof(hello.hdr) + sizeof(hello.hello),
		       &from, false, job.now);
	MUST(root->reply_due && root->reply.type == INA_PKT_VERSION &&
	     root->reply.desc == INA_WIRE_VERSION);
	MUST(root->hs.fault.cause == (awaited ? INA_CAUSE_VERSION : cause));
	job_run(0);
}

static void restart_switch(struct input *input)
{
	job_start_switch();
}

static void pass_time(struct input *input)
{
	job.now += 1ULL << take(input, 1) % 33;
	job_run_all();
}

/* The earliest timer, or 0 if no rank has a message unfinished. */
static u64 next_timer(void)
{
	u64 next = INA_NEVER;
	bool busy = false;

	for (u32 rank = 0; rank < job.hosts; rank++) {
		struct ina_host *host = &job.host[rank];

		job_run(rank);
		MUST(ina_host_state(host) <= INA_STATE_OPEN);
		busy |= ina_flow_busy(&host->memory->flow);
		next = ina_min(next, host->timer_at);
	}
	return busy ? next : 0;
}

/* Once the network loses nothing more, an honest job with time left finishes. */
static void finish(void)
{
	if (job.forged || job.closed || job.size != job.hosts ||
	    job.now > JOB_START + JOB_TIMEOUT_MS * INA_MS / 10)
		return;
	for (u32 rank = 0; rank < job.hosts; rank++)
		if (ina_host_state(&job.host[rank]) != INA_STATE_OPEN)
			return;
	job.late = 0;
	for (u64 next; deliveries < DELIVERIES_MAX && (next = next_timer());) {
		if (job.head == job.tail)
			job.now = ina_max(next, job.now + 1);
		else
			deliver(&job.queue[job.head++ % JOB_QUEUE], false);
	}
}

static void print_addr(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	snprintf(text, INA_ADDR_TEXT, "%55u", addr->ip[3]);
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'd', deliver_some },
		{ 'l', lose_some },
		{ 'r', repeat },
		{ 'f', forge },
		{ 'a', forge_crowd },
		{ 'v', send_in_vain },
		{ 't', pass_time },
		{ 'p', owner_post },
		{ 'w', owner_route },
		{ 's', owner_share },
		{ 'c', owner_close },
		{ 'o', hello_of_another_version },
		{ 'k', restart_switch },
		{ 'j', restart_rank },
		{ 'b', owner_size_blocks },
		{ 'g', owner_plan_groups },
		{ 'h', owner_hold_back },
		{},
	};
	char text[INA_ERROR_BYTES];
	struct ina_info info;

	deliveries = 0;
	job_start(input);
	take_steps(input, steps, STEPS_MAX);
	finish();
	for (u32 rank = 0; rank < job.hosts; rank++) {
		ina_host_info(&job.host[rank], &info);
		if (info.state != INA_STATE_FAILED)
			continue;
		ina_host_explain(&job.host[rank], print_addr, text);
		MUST_EXPLAIN(text);
	}
	job_end();
	return true;
}
