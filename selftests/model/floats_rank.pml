/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A rank, for floats: sender.h, result.h, repair.h, entry.h, reducer.h and stage.h. */

#ifdef BREAK_RETENTION
#define KEPT_FOR (W - 1)
#else
#define KEPT_FOR W
#endif

/* ina_result_stays(), ina_result_in_place() and ina_reducer_holds(). */
#define STAYS(s) (MESSAGE - (s) % MESSAGE > W)
#define IN_PLACE(node, s) \
	(STAYS(s) && HOLDS(node, s) && (s) + KEPT_FOR >= flow[node].una)
#define KEEPS(node, s) (STATE(node, s) == COMPLETE || IN_PLACE(node, s))

/* ina_sender_retire() and ina_entry_forget(). */
inline sender_retire(node) {
	do
	:: flow[node].una < flow[node].next && HOLDS(node, flow[node].una) ->
		flow[node].una++;
		if
		:: flow[node].una > KEPT_FOR &&
		   ENTRY(node, flow[node].una - KEPT_FOR - 1).seq + KEPT_FOR < flow[node].una ->
			clear(ENTRY(node, flow[node].una - KEPT_FOR - 1))
		:: else
		fi
	:: else -> break
	od;
	skip
}

#define complete(node, result)          \
	clear(ENTRY(node, seq));        \
	ENTRY(node, seq).state = COMPLETE; \
	ENTRY(node, seq).seq = seq;     \
	ENTRY(node, seq).words = result

/* ina_reducer_ready(), for a fragment that is posted. */
#define READY(node)                                                \
	(STATE(node, seq) == PARTIAL && seq < flow[node].una + W && \
	 (RANKS(ENTRY(node, seq)) | BIT(node)) == ALL)

/* Also ina_reducer_announce(). */
inline stage_finish(node) {
	add(ENTRY(node, seq), BIT(node));
	ranks = ENTRY(node, seq).via & OTHERS(node);
	if
	:: ranks -> send(ENDPOINT(node), RESULT, seq, ranks, 0, sum)
	:: else
	fi;
	for (r : 0 .. SENDERS - 1) {
		if
		:: OTHERS(node) & ~ranks & BIT(r) -> send(r, RESULT, seq, 0, 0, sum)
		:: else
		fi
	}
	complete(node, sum);
	FRAGMENT(node, seq) = FRAG_DONE
}

#ifdef BREAK_LATE_REDUCER
#define FINISHES_ON_ENTRY(node, way) (READY(node) && !(way))
#else
#define FINISHES_ON_ENTRY(node, way) READY(node)
#endif

/* Also ina_reducer_enter(). A reducer sends its own contribution only to a switch. */
inline sender_new(node, way) {
	seq = flow[node].next;
	flow[node].next++;
	if
	:: REDUCER(seq) == node && FINISHES_ON_ENTRY(node, way) -> stage_finish(node)
	:: else
	fi;
	if
	:: !HOLDS(node, seq) && (way || REDUCER(seq) != node) ->
		FRAGMENT(node, seq) = FRAG_SENT | (way -> FRAG_VIA : 0);
		send((way -> ENDPOINT(node) : REDUCER(seq)), CONTRIBUTION, seq, BIT(node),
		     way & F_BYPASS, ONCE(BIT(node)))
	:: else
	fi;
	sender_retire(node)
}

/* ina_repair_way() */
#define BY_SWITCH(node, s) \
	((FRAGMENT(node, s) & (FRAG_VIA | FRAG_ASKED | FRAG_RESENT)) == FRAG_VIA)

/* Also ina_sender_whom_to_ask(): with in_turn set, it is the second rank's turn. */
inline repair_query(node, at) {
	if
	:: BY_SWITCH(node, at) -> hop = ENDPOINT(node)
	:: !BY_SWITCH(node, at) && REDUCER(at) != node -> hop = REDUCER(at)
	:: else ->
		FRAGMENT(node, at) = FRAGMENT(node, at) | FRAG_RESENT;
		awaited = OTHERS(node) &
			  ~(STATE(node, at) == PARTIAL -> RANKS(ENTRY(node, at)) : 0);
		assert(awaited);
		awaited = (in_turn && SEVERAL(awaited) -> SEVERAL(awaited) : awaited);
		hop = (awaited & 1 -> 0 : (awaited & 2 -> 1 : 2))
	fi;
#ifdef BREAK_ASKING_RANKS
	hop = (hop < TOP && REDUCER(at) == node -> TOP : hop);
#endif
	send(hop, QUERY, at, BIT(node), 0, 0);
	FRAGMENT(node, at) = FRAGMENT(node, at) | FRAG_ASKED
}

/* A reducer has nobody to resend to but its switch. */
inline repair_resend(node, at) {
	if
	:: !BY_SWITCH(node, at) && REDUCER(at) == node -> repair_query(node, at)
	:: else ->
		send((BY_SWITCH(node, at) -> ENDPOINT(node) : REDUCER(at)), CONTRIBUTION, at,
		     BIT(node), F_REPEAT, ONCE(BIT(node)));
		FRAGMENT(node, at) =
			FRAGMENT(node, at) & ~(FRAG_ASKED | FRAG_IN_SLOT) | FRAG_RESENT
	fi
}

/* Also ina_repair_held_by_slot(). */
inline repair_take_status() {
	if
	:: FRAGMENT(to, seq) & FRAG_ASKED ->
		FRAGMENT(to, seq) = FRAGMENT(to, seq) & ~FRAG_ASKED;
		if
		:: !(ranks & BIT(to)) ||
		   ((flags & (F_VIA | F_PASSED)) == F_VIA &&
		    (ranks == ALL || FRAGMENT(to, seq) & FRAG_IN_SLOT)) ->
			repair_resend(to, seq)
		:: else ->
			FRAGMENT(to, seq) = FRAGMENT(to, seq) |
				(flags & F_PASSED -> FRAG_RESENT :
						     (flags & F_VIA -> FRAG_IN_SLOT : 0))
		fi
	:: else
	fi
}

#ifdef BREAK_KEEPING
#define MUST_KEEP (REDUCER(seq) == to)
#else
#define MUST_KEEP (REDUCER(seq) == to || flags & F_ANSWERED)
#endif

/* Also ina_entry_keep(). */
inline sender_take_result() {
	if
	:: FRAGMENT(to, seq) & FRAG_SENT ->
		if
		:: MUST_KEEP && STAYS(seq) -> clear(ENTRY(to, seq))
		:: MUST_KEEP && !STAYS(seq) -> complete(to, words)
		:: else
		fi;
		FRAGMENT(to, seq) = FRAG_DONE
	:: else
	fi
}

#ifdef BREAK_WHOLE_GROUPS
#define STAGE_FITS true
#else
#define STAGE_FITS (!SEVERAL(ranks) || ranks == GROUP)
#endif

inline stage_take(posted) {
	awaited = OTHERS(to) & ~(STATE(to, seq) == PARTIAL -> RANKS(ENTRY(to, seq)) : 0);
	if
	:: ranks & awaited && !HOLDS(to, seq) && STAGE_FITS ->
		if
		:: STATE(to, seq) == FREE -> clear(ENTRY(to, seq))
		:: else
		fi;
		put(ENTRY(to, seq));
		ENTRY(to, seq).via = ENTRY(to, seq).via | (flags & F_VIA -> ranks : 0);
		if
		:: posted && READY(to) -> stage_finish(to)
		:: else
		fi
	:: else
	fi
}

/* What is read from a message's place is the result only until that completes. */
inline reducer_peek() {
	if
	:: STATE(to, seq) == COMPLETE ->
		send(ASKER, RESULT, seq, 0, F_REPEAT, ENTRY(to, seq).words)
	:: STATE(to, seq) != COMPLETE && IN_PLACE(to, seq) ->
		assert(flow[to].una / MESSAGE == seq / MESSAGE || flow[to].una < seq);
		send(ASKER, RESULT, seq, 0, F_REPEAT, AGREED)
	:: else ->
		send(ASKER, STATUS, seq,
		     (STATE(to, seq) == PARTIAL -> RANKS(ENTRY(to, seq)) : 0), 0, 0)
	fi
}

/* ina_reducer_concerned() */
#define CONCERNED                         \
	(seq + W >= flow[to].una &&       \
	 !(ENTRY(to, seq).state && seq < ENTRY(to, seq).seq))

/* Also ina_reducer_take_query(). */
inline transfer_take(posted) {
	if
	:: type == RESULT -> sender_take_result()
	:: type == STATUS -> repair_take_status()
	:: type == QUERY && (ASKER == REDUCER(seq) -> KEEPS(to, seq) : CONCERNED) ->
		reducer_peek()
	:: type == CONTRIBUTION && CONCERNED ->
		assert(seq < flow[to].una + 2 * W);
		stage_take(posted)
	:: else
	fi;
	sender_retire(to)
}
