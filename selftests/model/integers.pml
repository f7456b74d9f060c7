/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Integers: three sending ranks and a switch endpoint with one slot, for spin.
 * Each inline follows the function of include/core/ whose name it has.
 *
 * Checked, in every order in which packets can arrive:
 *	every sum holds each rank of its set once, and a result all of them;
 *	a fragment completes once, and its result is kept until all hold it;
 *	all ranks get all results: there is no deadlock, and no cycle at all.
 *
 * Any FAULTS of these strike, at any moments: a packet is lost or repeated, a
 * time-out comes early, a contribution goes direct or bypasses, another job
 * evicts the slot's sum, the endpoint restarts, the endpoint dies for good.
 *
 * Left out:
 *	time and the two windows: a rank sends whenever W allows, or later;
 *	priorities and ages: a contribution may always preempt, or collide;
 *	checksum and token: a packet that fails either is a lost one;
 *	words: a payload counts how often each rank is in it;
 *	handshake and close: a rank that is done goes on answering;
 *	trees of endpoints, changing shares, mismatches, wrapping numbers.
 *
 * A BREAK_ macro takes one rule out, to show that spin then finds the fault.
 */
#ifndef DEDICATED
#define DEDICATED 0 /* 1: a fourth node reduces, so a slot merges three */
#endif

#include "common.pml"

#define NODES (SENDERS + DEDICATED)
#define SWITCH 4
#define REDUCER(s) (DEDICATED * SENDERS + (s) % COLUMNS)

#ifdef BREAK_RETENTION
#define ENTRIES W
#else
#define ENTRIES (2 * W)
#endif

typedef Sum {
	unsigned state : 2;
	unsigned seq : 3;
	unsigned ranks : 3;
	unsigned via : 3;
	unsigned words : 7
};

typedef Flow {
	byte una, next;
	byte fragment[FRAGMENTS];
	Sum entry[ENTRIES]
};

Flow flow[NODES];
Sum slot;
byte gone_by[FRAGMENTS]; /* the traces */
bool dead;
byte completed, faults;

/* These are macros because an inline takes no member of a structure. */
#define clear(sum) \
	sum.state = FREE; sum.seq = 0; sum.ranks = 0; sum.via = 0; sum.words = 0

#define merge(sum)                     \
	sum.ranks = sum.ranks | ranks; \
	sum.words = sum.words + words; \
	assert(sum.words == ONCE(sum.ranks))

#include "integers_rank.pml"
#include "integers_switch.pml"

/* Packets that can change nothing any more would only multiply the states. */
inline sweep() {
	r = 0;
	do
	:: r < packets ->
		to = net[r] & 7;
		type = net[r] >> 3 & 3;
		if
		:: (to == SWITCH -> dead : (type == RESULT || type == STATUS) &&
					   HOLDS(to % NODES, net[r] >> 5 & 7)) ->
			pick_up(r);
			assert(type != RESULT || words == ONCE(ALL))
		:: else -> r++
		fi
	:: else -> break
	od;
	skip
}

inline deliver(preempts) {
	if
	:: to == SWITCH -> switch_input(preempts)
	:: else -> transfer_take()
	fi;
	sweep()
}

active proctype job() {
	byte i, how;

	/* Any cycle passes here, and so is reported. */
accept:	do
	:: FINISHED(0) && FINISHED(1) && FINISHED(2) && !packets -> break
	:: atomic {
		packets ->
		do
		:: i + 1 < packets -> i++
		:: break
		od;
		if
		:: d_step { pick_up(i); deliver(false) }
		:: d_step { (net[i] & 7) == SWITCH && slot.state -> pick_up(i); deliver(true) }
		:: d_step { FAULT -> faults++; pick_up(i) }
		:: d_step {
			FAULT -> faults++;
			pick_up(i);
			send(to, type, seq, ranks, flags, words);
			deliver(false)
		}
		fi;
		i = 0
	}
	:: atomic {
		MAY_SEND(0) || MAY_SEND(1) || MAY_SEND(2) ->
		if
		:: MAY_SEND(0) -> i = 0
		:: MAY_SEND(1) -> i = 1
		:: MAY_SEND(2) -> i = 2
		fi;
		if
		:: how = F_VIA
		:: FAULT && REDUCER(flow[i].next) != i ->
			faults++;
			if
			:: how = F_VIA | F_BYPASS
			:: how = 0
			fi
		fi;
		d_step { sender_new(i, how); sweep(); i = 0; how = 0 }
	}
	:: atomic {
		/* An early time-out, a gap, or a way that has been given up. */
		FAULT && (SENT(0) || SENT(1) || SENT(2)) ->
		if
		:: SENT(0) -> i = 0
		:: SENT(1) -> i = 1
		:: SENT(2) -> i = 2
		fi;
		if
		:: WAITS(i) -> how = flow[i].una
		:: NEWEST(i) & FRAG_SENT -> how = flow[i].next - 1
		fi;
		if
		:: d_step { faults++; repair_query(i, how); sweep(); i = 0; how = 0 }
		:: d_step {
			(FRAGMENT(i, how) & (FRAG_VIA | FRAG_RESENT)) == FRAG_VIA ->
			faults++;
			FRAGMENT(i, how) = FRAGMENT(i, how) | FRAG_RESENT;
			repair_resend(i, how);
			sweep();
			i = 0; how = 0
		}
		fi
	}
	:: d_step { FAULT && slot.state -> faults++; slot_evict() }
	:: d_step { FAULT && !dead -> faults++; switch_forget() }
	:: d_step { FAULT && !dead -> faults++; switch_forget(); dead = true; sweep() }
	:: d_step {
		/* All is quiet. Each rank asks for its oldest fragment alone. */
		!packets && !MAY_SEND(0) && !MAY_SEND(1) && !MAY_SEND(2) &&
		(WAITS(0) || WAITS(1) || WAITS(2)) ->
		for (r : 0 .. SENDERS - 1) {
			seq = flow[r].una;
			if
			:: WAITS(r) -> repair_query(r, seq)
			:: else
			fi
		}
		sweep()
	}
	od;
	assert(completed == BIT(FRAGMENTS) - 1)
}
