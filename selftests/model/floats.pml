/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * An allreduce of floats, for spin: three ranks, and switch endpoints with one
 * slot each. Each inline follows the function of include/core/ whose name it has.
 *
 * Checked, in every order in which packets can arrive:
 *	every result, whoever made it, holds each rank once and was rounded in
 *	the agreed groups, so all results of a fragment have the same bits;
 *	a result that one rank has and another lacks is kept somewhere;
 *	a rank keeps nothing from before its last window;
 *	all ranks get all results: there is no deadlock, and no cycle at all.
 *
 * Any FAULTS of these strike, at any moments: a packet is lost or repeated, a
 * time-out comes early, a contribution goes direct or bypasses, another job
 * evicts a slot, an endpoint restarts, or it dies for good. With its death go
 * the copies of its result to any of the ranks.
 *
 * Left out, beside what integers.pml leaves out:
 *	values: a payload counts each rank, and names the part rounded first;
 *	how the layout is agreed: a switch that lacks it acts as for a bypass;
 *	blocks, plans, dedicated reducers, the limit on staged contributions.
 *
 * A BREAK_ macro takes one rule out, to show that spin then finds the fault.
 */
#include "common.pml"

#ifndef TREE
#define TREE 0 /* 1: ranks 1 and 2 are a group, below a switch of their own */
#endif
#ifndef MESSAGE
#define MESSAGE FRAGMENTS /* the fragments of one message */
#endif

#define TOP 4
#define LEAF 5
#define GROUP (TREE * 6)
#define ENDPOINT(rank) (GROUP & BIT(rank) -> LEAF : TOP)
#define REDUCER(s) ((s) % COLUMNS)
#define ENTRIES (2 * W)

#define ROUNDED(set) ((set) << 6)
#define AGREED (ONCE(ALL) | ROUNDED(GROUP))
#define SEVERAL(set) ((set) & ((set) - 1))

/* Contributions as they came: single ranks, and at most one sum of several. */
typedef Operands {
	unsigned state : 2;
	unsigned seq : 3;
	unsigned singles : 3;
	unsigned several : 3;
	unsigned via : 3;
	unsigned words : 9 /* of @several, or of the result */
};

typedef Flow {
	byte una, next;
	byte fragment[FRAGMENTS];
	Operands entry[ENTRIES]
};

typedef Switch {
	bool dead;
	byte gone_by[FRAGMENTS]; /* the traces */
	Operands slot;
	int kept /* the last result that it sent, as a packet */
};

Flow flow[SENDERS];
Switch endpoint[1 + TREE];
byte faults;

hidden byte s, holders, keepers, hop, member, in_turn;
hidden short sum;

#define RANKS(held) (held.singles | held.several)

#define clear(held) \
	held.state = FREE; held.seq = 0; held.singles = 0; held.several = 0; held.via = 0; held.words = 0

/* Puts the packet in hand among the operands. */
#define put(held)                                                   \
	held.state = PARTIAL; held.seq = seq;                         \
	if                                                        \
	:: SEVERAL(ranks) -> held.several = ranks; held.words = words \
	:: else -> held.singles = held.singles | ranks                \
	fi

#ifdef BREAK_SUM_STANDS_FOR_MEMBERS
#define COVERED(held) 0
#else
#define COVERED(held) held.several
#endif

/*
 * ina_operands_add(), with @own added. The whole job's sum first rounds the sum
 * that it was given, or else the layout's group.
 */
#define add(held, own)                                                    \
	sum = held.words + ONCE((held.singles | (own)) & ~COVERED(held));     \
	if                                                              \
	:: (RANKS(held) | (own)) == ALL && held.several != ALL ->           \
		sum = sum | ROUNDED((held.several -> held.several : GROUP)) \
	:: else                                                         \
	fi

#include "floats_rank.pml"
#include "floats_switch.pml"

/* A rank that has a result may have overwritten its contribution. */
inline check_kept() {
	for (s : 0 .. FRAGMENTS - 1) {
		holders = 0;
		keepers = 0;
		for (r : 0 .. SENDERS - 1) {
			holders = holders + (HOLDS(r, s) -> 1 : 0);
			keepers = keepers || KEEPS(r, s);
			assert(!STATE(r, s) || s + W >= flow[r].una)
		}
		for (r : 0 .. TREE) {
			keepers = keepers || IS_RESULT(endpoint[r].kept, s)
		}
		for (r : 1 .. packets) {
			keepers = keepers || IS_RESULT(net[r - 1], s)
		}
		assert(keepers || holders == 0 || holders == SENDERS)
	}
	skip
}

/*
 * Drops the packets that can change nothing any more, and a switch's results
 * for the ranks in @lost.
 */
inline sweep(lost) {
	r = 0;
	do
	:: r < packets ->
		to = net[r] & 7;
		type = net[r] >> 3 & 3;
		assert(type != RESULT || net[r] >> 16 == AGREED);
		if
		:: (to >= TOP -> endpoint[to & TREE].dead :
		    (type == RESULT || type == STATUS) && HOLDS(to % SENDERS, net[r] >> 5 & 7) ||
		    type == RESULT && net[r] >> 11 & F_VIA && lost & BIT(to)) ->
			pick_up(r)
		:: else -> r++
		fi
	:: else -> break
	od;
	check_kept()
}

/* With @other, a contribution preempts a slot, or finds its message unposted. */
inline deliver(other) {
	if
	:: to >= TOP -> switch_input(other)
	:: else -> transfer_take(!other)
	fi;
	sweep(0)
}

#define TO(i) (net[i] & 7)
#define HAS_OTHER_WAY(i)                                              \
	((net[i] >> 3 & 3) == CONTRIBUTION &&                         \
	 (TO(i) >= TOP -> endpoint[TO(i) & TREE].slot.state :         \
			  (net[i] >> 5 & 7) >= flow[TO(i) % SENDERS].next))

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
		:: how = 0
		:: HAS_OTHER_WAY(i) -> how = 1
		:: FAULT -> faults++; how = 2
		:: FAULT -> faults++; how = 3
		fi;
		d_step {
			pick_up(i);
			if
			:: how == 2 -> send(to, type, seq, ranks, flags, words)
			:: else
			fi;
			if
			:: how == 3 -> check_kept()
			:: else -> deliver((how == 1))
			fi;
			i = 0; how = 0
		}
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
		:: FAULT -> faults++; how = F_VIA | F_BYPASS
		:: FAULT -> faults++; how = 0
		fi;
		d_step { sender_new(i, how); sweep(0); i = 0; how = 0 }
	}
	:: atomic {
		/* An early time-out, a gap, or a way that has been given up. */
		FAULT && (SENT(0) || SENT(1) || SENT(2)) ->
		faults++;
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
		:: d_step { repair_query(i, how); sweep(0); i = 0; how = 0 }
		:: d_step {
			REDUCER(how) == i && !BY_SWITCH(i, how) ->
			in_turn = true;
			repair_query(i, how);
			in_turn = false;
			sweep(0);
			i = 0; how = 0
		}
		:: d_step {
			(FRAGMENT(i, how) & (FRAG_VIA | FRAG_RESENT)) == FRAG_VIA ->
			FRAGMENT(i, how) = FRAGMENT(i, how) | FRAG_RESENT;
			repair_resend(i, how);
			sweep(0);
			i = 0; how = 0
		}
		fi
	}
	:: atomic {
		FAULT ->
		faults++;
		select (i : 0 .. TREE);
		if
		:: d_step { to = TOP + i; switch_flush(0); sweep(0); i = 0 }
		:: d_step { to = TOP + i; switch_forget(); sweep(0); i = 0 }
		:: select (how : 0 .. ALL);
			d_step {
				to = TOP + i;
				switch_forget();
				HERE.dead = true;
				sweep(how);
				i = 0; how = 0
			}
		fi
	}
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
		sweep(0)
	}
	od
}
