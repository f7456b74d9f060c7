/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank: sender.h, result.h, repair.h and reducer.h. */

/* Whatever frees an entry, or takes it over, does so here. */
#define give_up(kept)                                        \
	assert(kept.state != COMPLETE || ALL_HOLD(kept.seq)); \
	clear(kept)

/* Also ina_sender_retire() and ina_entry_forget(). */
inline sender_done(node, s) {
	FRAGMENT(node, s) = FRAG_DONE;
	do
	:: flow[node].una < flow[node].next && HOLDS(node, flow[node].una) ->
		flow[node].una++;
		if
		:: flow[node].una > W &&
		   ENTRY(node, flow[node].una - W - 1).seq + W < flow[node].una ->
			give_up(ENTRY(node, flow[node].una - W - 1))
		:: else
		fi
	:: else -> break
	od;
	skip
}

inline reducer_announce(node, s) {
	assert(!(completed & BIT(s)));
	completed = completed | BIT(s);
	ENTRY(node, s).state = COMPLETE;
	if
	:: ENTRY(node, s).via ->
		send(SWITCH, RESULT, s, ENTRY(node, s).via, 0, ENTRY(node, s).words)
	:: else
	fi;
	for (r : 0 .. SENDERS - 1) {
		if
		:: ENTRY(node, s).ranks & ~ENTRY(node, s).via & BIT(r) ->
			send(r, RESULT, s, 0, 0, ENTRY(node, s).words)
		:: else
		fi
	}
	ENTRY(node, s).ranks = 0;
	ENTRY(node, s).via = 0
}

inline reducer_finish(node, s) {
	if
	:: STATE(node, s) == PARTIAL && ENTRY(node, s).ranks == OTHERS(node) ->
		if
		:: node == SENDERS -> reducer_announce(node, s)
		:: node < SENDERS && s < flow[node].next ->
			ENTRY(node, s).words = ENTRY(node, s).words + ONCE(BIT(node));
			reducer_announce(node, s);
			sender_done(node, s)
		:: else
		fi
	:: else
	fi
}

/* Also ina_reducer_enter(). */
inline sender_new(node, way) {
	seq = flow[node].next;
	flow[node].next++;
	if
	:: REDUCER(seq) == node -> reducer_finish(node, seq)
	:: else ->
		FRAGMENT(node, seq) = FRAG_SENT | (way -> FRAG_VIA : 0);
		send((way -> SWITCH : REDUCER(seq)), CONTRIBUTION, seq, BIT(node),
		     way & F_BYPASS, ONCE(BIT(node)))
	fi
}

#ifdef BREAK_GOING_DIRECT
#define REPAIR_WAY(node, s) (FRAGMENT(node, s) & FRAG_VIA -> SWITCH : REDUCER(s))
#else
#define REPAIR_WAY(node, s) \
	((FRAGMENT(node, s) & (FRAG_VIA | FRAG_ASKED | FRAG_RESENT)) == FRAG_VIA -> \
		 SWITCH : REDUCER(s))
#endif

inline repair_query(node, s) {
	send(REPAIR_WAY(node, s), QUERY, s, BIT(node), 0, 0);
	FRAGMENT(node, s) = FRAGMENT(node, s) | FRAG_ASKED
}

inline repair_resend(node, s) {
	send(REPAIR_WAY(node, s), CONTRIBUTION, s, BIT(node), F_REPEAT,
	     ONCE(BIT(node)));
	FRAGMENT(node, s) = FRAGMENT(node, s) & ~(FRAG_ASKED | FRAG_IN_SLOT) | FRAG_RESENT
}

/* Also ina_repair_held_by_slot(). */
inline repair_take_status() {
	if
	:: FRAGMENT(to, seq) & FRAG_ASKED ->
		FRAGMENT(to, seq) = FRAGMENT(to, seq) & ~FRAG_ASKED;
		if
		:: !(ranks & BIT(to)) ||
		   (flags & F_VIA && (ranks == ALL || FRAGMENT(to, seq) & FRAG_IN_SLOT)) ->
			repair_resend(to, seq)
		:: else ->
			FRAGMENT(to, seq) = FRAGMENT(to, seq) | (flags & F_VIA -> FRAG_IN_SLOT : 0)
		fi
	:: else
	fi
}

inline sender_take_result() {
	assert(words == ONCE(ALL));
	if
	:: FRAGMENT(to, seq) & FRAG_SENT -> sender_done(to, seq)
	:: else
	fi
}

#ifdef BREAK_DISJOINT_REDUCER
#define ENTRY_OVERLAPS false
#else
#define ENTRY_OVERLAPS (ENTRY(to, seq).ranks & ranks)
#endif

/* Also ina_reducer_admit(). */
inline reducer_take() {
	if
	:: STATE(to, seq) == FREE ||
	   (STATE(to, seq) == PARTIAL && ENTRY(to, seq).ranks != ranks &&
	    !(ENTRY(to, seq).ranks & ~ranks)) ->
		give_up(ENTRY(to, seq));
		ENTRY(to, seq).state = PARTIAL;
		ENTRY(to, seq).seq = seq
	:: else
	fi;
	if
	:: STATE(to, seq) == PARTIAL && !ENTRY_OVERLAPS ->
		merge(ENTRY(to, seq));
		ENTRY(to, seq).via = ENTRY(to, seq).via | (flags & F_VIA -> ranks : 0);
		reducer_finish(to, seq)
	:: else
	fi
}

inline reducer_peek() {
	if
	:: STATE(to, seq) == COMPLETE ->
		send(ASKER, RESULT, seq, 0, F_REPEAT, ENTRY(to, seq).words)
	:: else ->
		send(ASKER, STATUS, seq,
		     (STATE(to, seq) == PARTIAL -> ENTRY(to, seq).ranks : 0) |
			     (seq < flow[to].next -> BIT(to) & ALL : 0),
		     0, 0)
	fi
}

/* Also ina_reducer_concerned() and ina_reducer_follow(). */
inline transfer_take() {
	if
	:: type == RESULT -> sender_take_result()
	:: type == STATUS -> repair_take_status()
	:: else ->
		if
		:: to == SENDERS && flow[to].una + W <= seq -> flow[to].una = seq - W + 1
		:: else
		fi;
		assert(seq < flow[to].una + 2 * W);
		if
		:: seq + W < flow[to].una ||
		   (ENTRY(to, seq).state && seq < ENTRY(to, seq).seq) ->
			/* Nobody who still lacks the result is ignored. */
			assert(ALL_HOLD(seq))
		:: else ->
			if
			:: type == QUERY -> reducer_peek()
			:: else -> reducer_take()
			fi
		fi
	fi
}
