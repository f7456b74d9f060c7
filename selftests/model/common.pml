/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the models of integers and of floats share: names, and the network. */

#define SENDERS 3
#define ALL 7
#define BIT(i) (1 << (i))
#define OTHERS(r) (ALL & ~BIT(r))
/* Two bits for each rank. */
#define ONCE(set) (((set) & 1) | ((set) & 2) << 1 | ((set) & 4) << 2)

#define CONTRIBUTION 0
#define RESULT 1
#define QUERY 2
#define STATUS 3

#define F_VIA 1
#define F_REPEAT 2
#define F_BYPASS 4
#define F_DOWN 8
#define F_ANSWERED 16 /* result */
#define F_PASSED 16 /* status */

#define FRAG_SENT 1
#define FRAG_DONE 2
#define FRAG_VIA 4
#define FRAG_ASKED 8
#define FRAG_IN_SLOT 16
#define FRAG_RESENT 32

#define FREE 0
#define PARTIAL 1
#define COMPLETE 2

/* The packets under way, sorted so that their order makes no new state. */
#define ROOM 16
int net[ROOM];
byte packets;

/* The packet in hand, and scratch. None of it outlives a step. */
hidden byte to, type, seq, ranks, flags, r, k, awaited;
hidden short words;
hidden int packet;

#define ENTRY(node, s) flow[node].entry[(s) % ENTRIES]
#define STATE(node, s) (ENTRY(node, s).seq == (s) -> ENTRY(node, s).state : FREE)
#define FRAGMENT(node, s) flow[node].fragment[s]
#define HOLDS(node, s) (FRAGMENT(node, s) & FRAG_DONE)
#define ALL_HOLD(s) (HOLDS(0, s) && HOLDS(1, s) && HOLDS(2, s))
#define MAY_SEND(node) \
	(flow[node].next < FRAGMENTS && flow[node].next < flow[node].una + W)
#define WAITS(node) (FRAGMENT(node, flow[node].una % FRAGMENTS) & FRAG_SENT)
/* W is 1 or 2, so the oldest and the newest are all that a rank has sent. */
#define NEWEST(node) FRAGMENT(node, (flow[node].next + FRAGMENTS - 1) % FRAGMENTS)
#define SENT(node) (WAITS(node) || NEWEST(node) & FRAG_SENT)
#define FINISHED(node) (flow[node].una == FRAGMENTS)

/* A query's ranks are its asker's: 1, 2 or 4. */
#define ASKER (ranks >> 1)
#define FAULT (faults < FAULTS)

/* A macro, because an inline takes no member of a structure. */
#define send(to, type, seq, ranks, flags, words)                   \
	packet = (to) | (type) << 3 | (seq) << 5 | (ranks) << 8 | \
		 (flags) << 11 | (words) << 16;                    \
	put_under_way()

inline put_under_way() {
	assert(packets < ROOM);
	k = packets;
	do
	:: k > 0 && net[k - 1] > packet -> net[k] = net[k - 1]; k--
	:: else -> break
	od;
	net[k] = packet;
	packets++
}

inline pick_up(i) {
	to = net[i] & 7;
	type = net[i] >> 3 & 3;
	seq = net[i] >> 5 & 7;
	ranks = net[i] >> 8 & 7;
	flags = net[i] >> 11 & 31;
	words = net[i] >> 16;
	packets--;
	for (k : i .. packets) {
		net[k] = (k < packets -> net[k + 1] : 0)
	}
	skip
}
