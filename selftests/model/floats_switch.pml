/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A switch endpoint, for floats: answer.h, served.h, worker.h and endpoint.h. */

#define HERE endpoint[to & TREE]
#define BELOW (to == TOP -> ALL : GROUP)
#define SLOT_HOLDS (HERE.slot.state && HERE.slot.seq == seq)
#define IS_RESULT(at, s) (((at) >> 3 & 31) == (RESULT | (s) << 2))
/* The neighbour that leads to a rank. */
#define TOWARD(rank) (ENDPOINT(rank) == to -> (rank) : ENDPOINT(rank))

/* ina_switch_forward() and ina_served_next_hop(), for a contribution or a query. */
#define forward(type, at, set, marks, payload)                                     \
	if                                                                         \
	:: to == LEAF && !((marks) & F_DOWN) ->                                    \
		send(TOP, type, at, set, (marks) | F_VIA, payload)                 \
	:: (to == TOP || (marks) & F_DOWN) && (set) != BIT(REDUCER(at)) ->         \
		send(TOWARD(REDUCER(at)), type, at, set, (marks) | F_VIA | F_DOWN, \
		     payload)                                                      \
	:: else                                                                    \
	fi

inline switch_forget() {
	clear(HERE.slot);
	HERE.kept = 0;
	for (k : 0 .. FRAGMENTS - 1) {
		HERE.gone_by[k] = 0
	}
	skip
}

/* Also ina_switch_pass_on(): the members go on as they came. */
inline switch_flush(marks) {
#ifdef BREAK_WHOLE_GROUPS
	if
	:: SEVERAL(RANKS(HERE.slot)) ->
		add(HERE.slot, 0);
		HERE.slot.several = RANKS(HERE.slot);
		HERE.slot.singles = 0;
		HERE.slot.words = sum
	:: else
	fi;
#endif
	for (member : 0 .. SENDERS) {
		awaited = (member < SENDERS -> HERE.slot.singles & BIT(member) :
					       HERE.slot.several);
		sum = (member < SENDERS -> ONCE(awaited) : HERE.slot.words);
		if
		:: awaited -> forward(CONTRIBUTION, HERE.slot.seq, awaited, marks, sum)
		:: else
		fi
	}
	HERE.gone_by[HERE.slot.seq] = HERE.gone_by[HERE.slot.seq] | RANKS(HERE.slot);
	clear(HERE.slot)
}

inline answer_pass() {
	HERE.gone_by[seq] = HERE.gone_by[seq] | ranks;
	forward(CONTRIBUTION, seq, ranks, flags, words)
}

/* Also ina_served_copies(). The switch keeps only its last result. */
inline answer_publish() {
	HERE.kept = RESULT << 3 | seq << 5 | (flags & F_ANSWERED) << 11 | words << 16;
	for (member : 0 .. SENDERS - 1) {
		if
		:: ranks & BIT(member) && ENDPOINT(member) == to ->
			send(member, RESULT, seq, 0, flags | F_VIA, words)
		:: else
		fi
	}
	awaited = ranks & (to == TOP -> GROUP : ALL & ~GROUP);
	if
	:: awaited && (flags & F_ANSWERED -> to == TOP : ENDPOINT(REDUCER(seq)) == to) ->
		send(TOP + LEAF - to, RESULT, seq, ranks, flags | F_VIA, words)
	:: else
	fi
}

inline answer_finish() {
	add(HERE.slot, 0);
	clear(HERE.slot);
	ranks = BELOW;
	words = sum;
	HERE.gone_by[seq] = ranks;
	if
	:: to == TOP -> flags = F_ANSWERED; answer_publish()
	:: else -> send(TOP, CONTRIBUTION, seq, ranks, F_VIA, words)
	fi
}

inline answer_join() {
	if
	:: !(ranks & ~RANKS(HERE.slot)) ->
		if
		:: flags & F_REPEAT -> switch_flush(F_REPEAT)
		:: else
		fi
	:: ranks & ~RANKS(HERE.slot) && ranks & RANKS(HERE.slot) ->
		switch_flush(0);
		answer_pass()
	:: else ->
		put(HERE.slot);
		if
		:: RANKS(HERE.slot) == BELOW -> answer_finish()
		:: else
		fi
	fi
}

/* ina_answer_may_claim() */
#define MAY_CLAIM \
	(ranks != BELOW && !(flags & (F_BYPASS | F_REPEAT)) && !HERE.gone_by[seq])

inline answer_contribution(preempts) {
	if
	:: SLOT_HOLDS -> answer_join()
	:: !SLOT_HOLDS && MAY_CLAIM && (!HERE.slot.state || preempts) ->
		switch_flush(0);
		put(HERE.slot)
	:: else -> answer_pass()
	fi
}

/* Also ina_answer_again(). */
inline answer_query() {
	if
	:: !(flags & F_VIA) && IS_RESULT(HERE.kept, seq) ->
		send(ASKER, RESULT, seq, 0, HERE.kept >> 11 & F_ANSWERED | F_VIA | F_REPEAT,
		     HERE.kept >> 16)
	:: else ->
		if
		:: SLOT_HOLDS ->
			send(TOWARD(ASKER), STATUS, seq, ALL & ~BELOW | RANKS(HERE.slot), F_VIA,
			     ASKER)
		:: !SLOT_HOLDS && to == TOP && ASKER == REDUCER(seq) ->
			send(TOWARD(ASKER), STATUS, seq, HERE.gone_by[seq], F_VIA | F_PASSED,
			     ASKER)
		:: else -> forward(QUERY, seq, ranks, flags, 0)
		fi
	fi
}

/* A status carries its asker in the place of words. */
inline switch_input(preempts) {
	if
	:: flags & F_DOWN -> forward(type, seq, ranks, flags, words)
	:: !(flags & F_DOWN) && type == CONTRIBUTION -> answer_contribution(preempts)
	:: !(flags & F_DOWN) && type == QUERY -> answer_query()
	:: type == STATUS -> send(words, STATUS, seq, ranks, flags, words)
	:: type == RESULT ->
		if
		:: SLOT_HOLDS -> clear(HERE.slot)
		:: else
		fi;
		answer_publish()
	fi
}
