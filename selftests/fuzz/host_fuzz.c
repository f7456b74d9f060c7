// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Packets into a host in each of its roles: root, joiner, sender and reducer.
 * The input is a job's network and its applications. It loses, repeats and
 * reorders what the hosts send, and forges packets from that.
 */
#include "job.h"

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

/* Any of the latest, delivered or not; a bare header before there is one. */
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

static u32 take_host(struct input *input)
{
	return take(input, 1) % job.hosts;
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
		datagram->to = take_host(input);
	if (how & 2)
		len = take(input, 1) * INA_GRANULE %
		      (INA_PAYLOAD_MAX + INA_GRANULE);
	if (how & 4)
		take_patch(input, datagram->packet.payload, ina_min(len, 256));
	take_patch(input, &datagram->packet.hdr, sizeof(struct ina_hdr));
	datagram->size = ina_packet_seal(&datagram->packet, len);
}

static void forge(struct input *input)
{
	struct datagram datagram;

	take_forgery(input, &datagram);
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
	for (u32 rank = job.hosts; rank < job.size; rank++) {
		datagram.from = hdr->rank = rank;
		ina_ranks_clear(&hdr->ranks);
		ina_ranks_add(&hdr->ranks, rank);
		ina_packet_seal(&datagram.packet, datagram.size - sizeof(*hdr));
		deliver(&datagram, false);
	}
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

	if (is_hello(packet))
		return ina_keys_equal(packet->hello.key, host->hs.job.key);
	if (packet->hdr.type == INA_PKT_VERSION)
		return packet->hdr.token == host->hs.nonce;
	return packet->hdr.token == (ina_is_handshake(packet->hdr.type) ?
					     host->hs.nonce :
					     host->hs.terms.token);
}

/* Padding counts too, as the copy was made by memcpy(). */
static bool unchanged(const void *copy, const void *now, size_t size)
{
	return !memcmp(copy, now, size);
}

/* It may change counters, and draw one refusal that is no larger. */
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
	MUST(!host->reply_due || ((host->reply.type == INA_PKT_REFUSE || host->reply.type == INA_PKT_VERSION) &&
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
	struct ina_packet hello = { .hdr = { .type = version * 16 + INA_PKT_HELLO % 16,
					     .rank = rank } };
	struct ina_host *root = job.host;
	u32 cause = root->hs.fault.cause;
	bool awaited = !root->hs.agreed && !cause && rank < job.size &&
		       !ina_ranks_has(&root->hs.present, rank);

	if (version == INA_WIRE_VERSION)
		return;
	memcpy(hello.hello.key, root->hs.job.key, INA_KEY_BYTES);
	ina_host_input(root, &hello, sizeof(hello.hdr) + sizeof(hello.hello),
		       &from,
		       false, job.now);
	MUST(root->reply_due && root->reply.type == INA_PKT_VERSION &&
	     root->reply.shape == INA_WIRE_VERSION);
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
	for (u32 rank = 0; rank < job.hosts; rank++)
		job_run(rank);
}

static void post(struct input *input)
{
	u32 how = take(input, 1), words = take(input, 1);
	struct posting posting = {
		.message = { .kind = how % 8 % 5,
			     .op = how / 8 % 4,
			     .width = 2 << how / 32 % 3,
			     .type = words % 4 % 3,
			     .bytes = take(input, 1) % 86 * 192 },
		.following = words / 32 * 1000,
	};
	struct ina_message *message = &posting.message;

	if (message->type && message->op == INA_WORD_OR)
		message->op = INA_WORD_MEAN;
	if (message->type == INA_WORD_BFLOAT)
		message->width = 2;
	if (!ina_kind_in_blocks(message->kind)) {
		posting.place = words / 4 % 4 % 3;
		/* Its last fragment then needs padding. */
		message->bytes += words & 16 ? 8 : 0;
	}
	if (ina_kind_rooted(message->kind))
		message->root = take_host(input);
	job_post(&posting);
}

static void take_table(struct input *input, u8 *table, u32 end)
{
	u32 pattern = take(input, 1);

	for (u32 i = 0; i < INA_COLUMNS_MAX; i++)
		table[i] = (pattern >> i % 4 * 2 & 3) % end;
}

/* Each of the two endpoints is the one switch. */
static void route(struct input *input)
{
	const struct ina_addr endpoints[] = { job_addr(JOB_SWITCH),
					      job_addr(JOB_SWITCH) };
	u32 how = take(input, 1);
	u8 ways[INA_COLUMNS_MAX];

	take_table(input, ways, 3);
	for (u32 rank = 0; rank < job.hosts; rank++) {
		struct ina_host *host = &job.host[rank];

		if (!host->memory || how >> rank & 1)
			continue;
		ina_host_route(host, endpoints, how / 32 % 3, ways, how & 8);
		if (how & 16)
			ina_route_set_back(&host->memory->flow, ways);
		job_run(rank);
	}
}

static void share(struct input *input)
{
	u8 reducers[INA_COLUMNS_MAX];

	take_table(input, reducers, job.hosts);
	if (job.host->memory)
		ina_host_share(job.host, reducers);
	job_run(0);
}

/* Rank 0 announces these, as it does when it has measured another rate. */
static void size_blocks(struct input *input)
{
	u32 how = take(input, 1);

	if (!job.host->memory || job.dedicated)
		return;
	job.host->memory->flow.shares.wanted_blocks =
		(struct ina_blocks){ 1 + how % 16, how / 128 };
	job.host->tick_due = true;
	job_run(0);
}

/* A plan with the job's own groups comes or goes, at some of the hosts. */
static void plan_groups(struct input *input)
{
	u32 how = take(input, 1);

	for (u32 rank = 0; rank < job.hosts; rank++) {
		struct ina_host *host = &job.host[rank];

		if (!host->has_layout)
			continue;
		ina_host_group(host, how >> rank & 1 ? &host->layout : NULL);
		job_run(rank);
	}
}

static void close_host(struct input *input)
{
	u32 rank = take_host(input);

	ina_host_close(&job.host[rank], job.now);
	job_run(rank);
}

static void print_addr(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	snprintf(text, INA_ADDR_TEXT, "%55u", addr->ip[3]);
}

bool fuzz(struct input *input)
{
	static const struct step steps[] = {
		{ 'd', deliver_some }, { 'l', lose_some },
		{ 'r', repeat },       { 'f', forge },
		{ 'a', forge_crowd },  { 'v', send_in_vain },
		{ 't', pass_time },    { 'p', post },
		{ 'w', route },	       { 's', share },
		{ 'c', close_host }, { 'o', hello_of_another_version },
{ 'k', restart_switch }, { 'b', size_blocks }, { 'g', plan_groups }, {},
	};
	char text[INA_ERROR_BYTES];
	struct ina_info info;

	deliveries = 0;
	job_start(input);
	take_steps(input, steps, STEPS_MAX);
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
