// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The XDP switch: packets in, packets out. */

#include <pthread.h>
#include <unistd.h>

#include "../../bench/switch/frames.h"
#include "kselftest_harness.h"

#define RANK_PORT 23500

/* Rank r is node r, and gives the word 1 << r: a sum shows whose it is. */
FIXTURE(xdp)
{
	u64 token;
	bool v4;
};

FIXTURE_VARIANT(xdp)
{
	bool v4;
};

FIXTURE_VARIANT_ADD(xdp, ipv4){ true };
FIXTURE_VARIANT_ADD(xdp, ipv6){ false };

/* Rank 0 shares the device that frames arrive on; each other has its own. */
static int add_job(u64 token, u32 size, bool v4)
{
	/* A test run decides on a redirect, but does not carry it out. */
	const struct bpf_devmap_val port = { .ifindex = INGRESS };
	static struct ina_fast_job job;
	int ports = bpf_map_create(BPF_MAP_TYPE_DEVMAP, NULL, sizeof(u32),
				   sizeof(port), size, NULL);

	job = (struct ina_fast_job){ .token = token,
				     .job.tenancy.priority_max = 9 };
	for (u32 rank = 0; rank < size; rank++) {
		ina_switch_add_neighbour(
			&job.job, &(struct ina_ranks){ { 1ULL << rank } });
		bpf_map_update_elem(ports, &rank, &port, BPF_ANY);
		job.hop[rank].addr = node_addr(rank, RANK_PORT, v4);
		job.hop[rank].link =
			node_link(rank, SWITCH_NODE, INGRESS + rank, v4);
	}
	return bpf_map_update_elem(bpf_map__fd(programs->maps.ports), &token, &ports, BPF_ANY) ?:
		       bpf_map_update_elem(bpf_map__fd(programs->maps.jobs),
					   &token, &job, BPF_ANY);
}

FIXTURE_SETUP(xdp)
{
	if (!programs)
		SKIP(return, "loading BPF programs needs root");
	self->token = getpid();
	self->v4 = variant->v4;
	ASSERT_EQ(0, add_job(self->token, 4, self->v4));
}

FIXTURE_TEARDOWN(xdp)
{
}

static void contribution(struct datagram *datagram, u64 token, bool v4, u32 seq,
			 u8 rank)
{
	*datagram = (struct datagram){
		.from = node_addr(rank, RANK_PORT, v4),
		.to = node_addr(SWITCH_NODE, SWITCH_PORT, v4),
		.from_mac = rank,
		.to_mac = SWITCH_NODE,
		.packet.hdr = { .type = INA_PKT_CONTRIBUTION,
				.seq = seq,
				.token = token,
				.desc = INA_DESC(PAYLOAD, INA_WORD_SUM, 4),
				.ranks.word[0] = 1ULL << rank },
	};
	fill_datagram(datagram, 1U << rank, PAYLOAD);
}

static struct ina_switch_counters counters(void)
{
	int cpus = libbpf_num_possible_cpus(), zero = 0;
	struct ina_switch_counters each[cpus], total = {};

	bpf_map_lookup_elem(bpf_map__fd(programs->maps.counters), &zero, each);
	for (int cpu = 0; cpu < cpus; cpu++) {
#define ADD(name, text) total.name += each[cpu].name;
		INA_SWITCH_COUNTERS(ADD)
	}
	return total;
}

enum twist {
	PLAIN,
	MARKED,
	OTHER_TAG
};

/* Rank 0 is the reducer. @out is the ranks of the packet that leaves, if any. */
static const struct story {
	const char *name;
	struct step {
		u8 rank, flags, twist;
		u8 out, out_flags;
	} step[5];
} stories[] = {
	{ "the last one leaves with the sum",
	  { { 1 }, { 3 }, { 2, .out = 14 } } },
	{ "a duplicate counts once",
	  { { 1 }, { 1 }, { 2 }, { 3, .out = 14 } } },
	{ "a late duplicate takes no slot",
	  { { 1 }, { 2 }, { 3, .out = 14 }, { 2, .out = 4 } } },
	{ "a slot does not wait for one that went by",
	  { { 1, INA_F_BYPASS, .out = 2, .out_flags = INA_F_BYPASS },
	    { 2 },
	    { 3, .out = 12 } } },
	{ "a bypassing one joins its own slot",
	  { { 1 }, { 2, INA_F_BYPASS }, { 3, .out = 14 } } },
	{ "a resend leaves with the slot",
	  { { 1 },
	    { 2, INA_F_REPEAT, .out = 6, .out_flags = INA_F_REPEAT },
	    { 3, .out = 8 } } },
	{ "a resend recalls itself",
	  { { 1 },
	    { 2 },
	    { 1, INA_F_REPEAT, .out = 6, .out_flags = INA_F_REPEAT } } },
	{ "a congestion mark survives the merge",
	  { { 1 },
	    { 2, 0, MARKED },
	    { 3, .out = 14, .out_flags = INA_F_ECN } } },
	{ "different messages are not merged",
	  { { 1 }, { 2, 0, OTHER_TAG, .out = 4 }, { 3, .out = 10 } } },
};

static bool leaves_for(const struct datagram *datagram, u8 rank, bool v4)
{
	struct ina_addr from = node_addr(SWITCH_NODE, SWITCH_PORT, v4);
	struct ina_addr to = node_addr(rank, RANK_PORT, v4);

	return ina_packet_intact(&datagram->packet, datagram->size) &&
	       !memcmp(&datagram->from, &from, sizeof(from)) &&
	       !memcmp(&datagram->to, &to, sizeof(to)) &&
	       datagram->to_mac == rank && datagram->from_mac == SWITCH_NODE &&
	       datagram->ecn == 2;
}

static bool step_holds(const struct step *step, u64 token, bool v4, u32 seq)
{
	struct datagram datagram;
	struct ina_hdr *hdr = &datagram.packet.hdr;
	int verdict;

	contribution(&datagram, token, v4, seq, step->rank);
	hdr->flags = step->flags;
	hdr->tag = step->twist == OTHER_TAG;
	datagram.ecn = step->twist == MARKED ? 3 : 2;
	ina_packet_set_check(&datagram.packet, PAYLOAD);
	verdict = run_datagram(programs->progs.ina_switch, &datagram);
	if (!step->out)
		return verdict == XDP_DROP;
	return verdict == XDP_TX && leaves_for(&datagram, 0, v4) &&
	       hdr->ranks.word[0] == step->out &&
	       hdr->flags == (step->out_flags | INA_F_VIA) &&
	       payload_is(datagram.packet.payload, step->out, PAYLOAD);
}

TEST_F(xdp, table_of_contributions)
{
	for (u32 i = 0; i < ARRAY_SIZE(stories); i++) {
		for (u32 k = 0; stories[i].step[k].rank; k++) {
			EXPECT_TRUE(step_holds(&stories[i].step[k], self->token,
					       self->v4, i))
			TH_LOG("%s: step %u", stories[i].name, k);
		}
	}
}

static int ask(struct datagram *datagram, u64 token, bool v4, u8 type, u8 rank)
{
	contribution(datagram, token, v4, 0, rank);
	datagram->packet.hdr.type = type;
	datagram->packet.hdr.rank = rank;
	fill_datagram(datagram, 0, type == INA_PKT_PROBE ? PAYLOAD : 0);
	return run_datagram(programs->progs.ina_switch, datagram);
}

TEST_F(xdp, a_slot_answers_those_it_holds_and_passes_on_the_rest)
{
	struct datagram datagram;

	ASSERT_TRUE(step_holds(&(struct step){ 2 }, self->token, self->v4, 0));
	EXPECT_EQ(XDP_REDIRECT,
		  ask(&datagram, self->token, self->v4, INA_PKT_QUERY, 2));
	EXPECT_TRUE(leaves_for(&datagram, 2, self->v4));
	EXPECT_EQ(INA_PKT_STATUS, datagram.packet.hdr.type);
	EXPECT_EQ(10, ~datagram.packet.hdr.ranks.word[0]);

	EXPECT_EQ(XDP_TX,
		  ask(&datagram, self->token, self->v4, INA_PKT_QUERY, 3));
	EXPECT_TRUE(leaves_for(&datagram, 0, self->v4));
	EXPECT_EQ(INA_PKT_QUERY, datagram.packet.hdr.type);
	ASSERT_TRUE(step_holds(&(struct step){ 1 }, self->token, self->v4, 0));
	ASSERT_TRUE(step_holds(&(struct step){ 3, .out = 14 }, self->token,
			       self->v4, 0));
}

TEST_F(xdp, a_probe_comes_back_whole_with_the_members)
{
	struct datagram datagram;

	EXPECT_EQ(XDP_TX,
		  ask(&datagram, self->token, self->v4, INA_PKT_PROBE, 3));
	EXPECT_TRUE(leaves_for(&datagram, 3, self->v4));
	EXPECT_EQ(15, datagram.packet.hdr.ranks.word[0]);
	EXPECT_EQ(sizeof(struct ina_hdr) + PAYLOAD, datagram.size);
}

static u32 slot_of(const struct ina_hdr *hdr)
{
	static const struct ina_switch_job shared;
	u32 per_slot = ina_traces_per_slot(TEST_SLOTS);

	return ina_trace_index(&shared, hdr, TEST_SLOTS, per_slot) / per_slot;
}

TEST_F(xdp, a_higher_priority_sends_another_jobs_partial_sum_on)
{
	u64 other = self->token << 32;
	struct datagram low, high;
	u32 seq = 0;

	ASSERT_EQ(0, add_job(other, 3, self->v4));
	contribution(&low, self->token, self->v4, 0, 3);
	do
		contribution(&high, other, self->v4, ++seq, 1);
	while (slot_of(&high.packet.hdr) != slot_of(&low.packet.hdr));
	high.packet.hdr.priority = 200;
	ina_packet_set_check(&high.packet, PAYLOAD);

	ASSERT_EQ(XDP_DROP, run_datagram(programs->progs.ina_switch, &low));
	ASSERT_EQ(XDP_TX, run_datagram(programs->progs.ina_switch, &high));
	EXPECT_TRUE(leaves_for(&high, 0, self->v4));
	EXPECT_EQ(self->token, high.packet.hdr.token);
	EXPECT_TRUE(payload_is(high.packet.payload, 8, PAYLOAD));

	contribution(&high, other, self->v4, seq, 2);
	ASSERT_EQ(XDP_TX, run_datagram(programs->progs.ina_switch, &high));
	EXPECT_TRUE(payload_is(high.packet.payload, 6, PAYLOAD));
	EXPECT_EQ(9, high.packet.hdr.priority);
}

TEST_F(xdp, a_job_at_its_quota_takes_no_further_slot)
{
	const struct step first = { 1 }, second = { 2 },
			  last = { 3, .out = 14 };
	const struct step refused = { 1, .out = 2,
				      .out_flags = INA_F_COLLIDED };
	int jobs = bpf_map__fd(programs->maps.jobs);
	u64 before = counters().over_quota;
	static struct ina_fast_job job;

	ASSERT_EQ(0, bpf_map_lookup_elem(jobs, &self->token, &job));
	job.job.tenant = 1 + self->v4;
	job.job.tenancy.quota = 1;
	ASSERT_EQ(0, bpf_map_update_elem(jobs, &self->token, &job, BPF_ANY));

	EXPECT_TRUE(step_holds(&first, self->token, self->v4, 0));
	EXPECT_TRUE(step_holds(&refused, self->token, self->v4, 1));
	EXPECT_TRUE(step_holds(&second, self->token, self->v4, 0));
	EXPECT_TRUE(step_holds(&last, self->token, self->v4, 0));
	/* The slot has come back. */
	EXPECT_TRUE(step_holds(&first, self->token, self->v4, 2));
	EXPECT_EQ(before + 1, counters().over_quota);
}

TEST_F(xdp, bad_packets_are_counted_and_dropped)
{
	struct ina_switch_counters before = counters();
	struct datagram bad[4];

	for (u32 i = 0; i < 4; i++)
		contribution(&bad[i], self->token, self->v4, 0, i == 3 ? 0 : 1);
	bad[0].packet.payload[100] ^= 1;
	bad[1].packet.hdr.seq ^= 1;
	bad[2].size -= 8;
	for (u32 i = 0; i < 4; i++)
		EXPECT_EQ(XDP_DROP,
			  run_datagram(programs->progs.ina_switch, &bad[i]));
	EXPECT_EQ(before.malformed + 3, counters().malformed);
	EXPECT_EQ(before.foreign + 1, counters().foreign);
	EXPECT_EQ(before.contributions, counters().contributions);
}

TEST_F(xdp, a_sender_is_told_of_a_lease_that_has_run_out)
{
	struct datagram datagram;

	contribution(&datagram, self->token, self->v4, 0, 2);
	datagram.packet.hdr.reducer = 9;
	ina_packet_set_check(&datagram.packet, PAYLOAD);
	EXPECT_EQ(XDP_TX, run_datagram(programs->progs.ina_switch, &datagram));
	EXPECT_TRUE(leaves_for(&datagram, 2, self->v4));
	EXPECT_EQ(sizeof(struct ina_hdr), datagram.size);
	EXPECT_EQ(INA_F_VIA | INA_F_NO_WAY, datagram.packet.hdr.flags);
	EXPECT_EQ(15, datagram.packet.hdr.ranks.word[0]);
}

static bool passes_untouched(const struct wire *sent)
{
	struct wire wire = *sent;

	return run_frame(programs->progs.ina_switch, &wire) == XDP_PASS &&
	       !memcmp(&wire, sent, sizeof(sent->size) + sent->size);
}

TEST_F(xdp, what_is_not_the_switchs_passes_untouched)
{
	struct datagram datagram[6];
	struct wire sent;

	for (u32 i = 0; i < 6; i++)
		contribution(&datagram[i], self->token + !i * (1ULL << 50),
			     self->v4, 0, 1);
	datagram[1].to.port++;
	datagram[2].to = node_addr(7, SWITCH_PORT, self->v4);
	datagram[3].size = 10;
	for (u32 i = 0; i < 6; i++) {
		build_frame(&sent, &datagram[i]);
		sent.size -= i == 4; /* shorter than its UDP header says */
		sent.byte[20] |= (i == 5) << 5; /* not a whole UDP datagram */
		EXPECT_TRUE(passes_untouched(&sent));
	}
}

TEST_F(xdp, a_jumbo_frame_passes_untouched_to_the_workers)
{
	struct datagram datagram;
	struct wire sent;

	contribution(&datagram, self->token, self->v4, 0, 1);
	for (u32 len = INA_XDP_PART + INA_GRANULE; len < 8000; len *= 2) {
		fill_datagram(&datagram, 2, len);
		build_frame(&sent, &datagram);
		EXPECT_TRUE(passes_untouched(&sent));
	}
}

TEST_F(xdp, all_about_floats_passes_untouched_to_the_workers)
{
	static const struct ina_hdr floats[] = {
		{ INA_PKT_CONTRIBUTION, .desc = INA_DESC_FLOAT },
		{ INA_PKT_CONTRIBUTION, .desc = INA_DESC_BFLOAT },
		{ INA_PKT_RESULT, .desc = INA_DESC_FLOAT },
		{ INA_PKT_QUERY, INA_F_ORDERED },
		{ INA_PKT_STATUS, INA_F_ORDERED },
		{ INA_PKT_LAYOUT },
	};
	struct ina_switch_counters before = counters(), after;
	struct datagram datagram;
	struct ina_hdr *hdr = &datagram.packet.hdr;
	struct wire sent;

	for (u32 i = 0; i < ARRAY_SIZE(floats); i++) {
		contribution(&datagram, self->token, self->v4, 0, 1);
		hdr->type = floats[i].type;
		hdr->flags = floats[i].flags;
		hdr->desc |= floats[i].desc;
		fill_datagram(&datagram, 2, hdr->flags ? 0 : PAYLOAD);
		build_frame(&sent, &datagram);
		EXPECT_TRUE(passes_untouched(&sent));
	}
	after = counters();
	EXPECT_EQ(0, memcmp(&before, &after, sizeof(before)));
}

TEST_F(xdp, the_way_of_each_join_is_noted_once)
{
	struct ina_link link,
		want = node_link(77, SWITCH_NODE, INGRESS, self->v4);
	struct ina_join_key key;
	struct datagram datagram;

	/* A router's, and then that of someone who repeats the message. */
	for (u8 mac = 77; mac <= 78; mac++) {
		contribution(&datagram, 0, self->v4, 0, 5);
		datagram.to = node_addr(SWITCH_NODE, JOIN_PORT, self->v4);
		datagram.size = sizeof(struct ina_fast_join);
		datagram.from_mac = mac;
		ASSERT_EQ(XDP_PASS,
			  run_datagram(programs->progs.ina_switch, &datagram));
	}
	memcpy(&key.from, datagram.from.ip, sizeof(key.from));
	memcpy(key.code, ((struct ina_fast_join *)&datagram.packet)->code,
	       sizeof(key.code));
	ASSERT_EQ(0, bpf_map_lookup_elem(bpf_map__fd(programs->maps.arrivals),
					 &key, &link));
	EXPECT_EQ(0, memcmp(&want, &link, sizeof(link)));
}

#define RACE_FRAGMENTS 200
#define RACE_RANKS 31

struct racer {
	u64 token;
	bool v4;
	u32 first_rank;
	pthread_barrier_t *start;
	u32 seen[RACE_FRAGMENTS], wrong;
};

/* Counts the sum that leaves for @datagram, if one does. */
static void race_with(struct racer *racer, struct datagram *datagram)
{
	const struct ina_hdr *hdr = &datagram->packet.hdr;

	if (run_datagram(programs->progs.ina_switch, datagram) != XDP_TX ||
	    hdr->token != racer->token)
		return;
	racer->seen[hdr->seq] += hdr->ranks.word[0];
	racer->wrong += !payload_is(datagram->packet.payload,
				    hdr->ranks.word[0], PAYLOAD);
}

static void *race(void *arg)
{
	struct racer *racer = arg;
	struct datagram datagram;

	for (u32 seq = 0; seq < RACE_FRAGMENTS; seq++) {
		pthread_barrier_wait(racer->start);
		for (u32 rank = racer->first_rank; rank < RACE_RANKS;
		     rank += 2) {
			contribution(&datagram, racer->token, racer->v4, seq,
				     rank);
			race_with(racer, &datagram);
		}
	}
	return NULL;
}

/*
 * A CPU that finds the slot locked for too long passes its packet on, and the
 * slot then waits. A resend recalls that sum. It carries zeros, so that it
 * cannot stand in for a contribution that was lost.
 */
static void recall(struct racer *racer, u32 seq, u32 missing)
{
	struct datagram datagram;

	contribution(&datagram, racer->token, racer->v4, seq,
		     __builtin_ctz(missing));
	datagram.packet.hdr.flags = INA_F_REPEAT;
	fill_datagram(&datagram, 0, PAYLOAD);
	race_with(racer, &datagram);
}

TEST_F(xdp, two_cpus_in_one_slot_lose_nothing)
{
	static struct racer racer[2];
	pthread_barrier_t start;
	pthread_t thread;

	ASSERT_EQ(0, add_job(self->token, RACE_RANKS, self->v4));
	pthread_barrier_init(&start, NULL, 2);
	for (u32 i = 0; i < 2; i++)
		racer[i] =
			(struct racer){ self->token, self->v4, 1 + i, &start };
	ASSERT_EQ(0, pthread_create(&thread, NULL, race, &racer[0]));
	race(&racer[1]);
	pthread_join(thread, NULL);
	for (u32 seq = 0; seq < RACE_FRAGMENTS; seq++) {
		u32 due = (1U << RACE_RANKS) - 2 - racer[1].seen[seq];

		if (racer[0].seen[seq] != due)
			recall(&racer[0], seq, due - racer[0].seen[seq]);
		EXPECT_EQ(due, racer[0].seen[seq]);
	}
	EXPECT_EQ(0, racer[0].wrong + racer[1].wrong);
}

int main(int argc, char **argv)
{
	load_programs("ina_switch", "ina_copy");
	return test_harness_run(argc, argv);
}
