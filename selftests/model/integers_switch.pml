/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The switch endpoint: slot.h and endpoint.h. */

#define SLOT_HOLDS (slot.state && slot.seq == seq)
#define SLOT_AWAITED \
	(OTHERS(REDUCER(seq)) & ~gone_by[seq] & ~(SLOT_HOLDS -> slot.ranks : 0))

#ifdef BREAK_DISJOINT_SLOT
#define SLOT_OVERLAPS false
#else
#define SLOT_OVERLAPS (slot.ranks & ranks)
#endif

inline switch_forget() {
	clear(slot);
	for (k : 0 .. FRAGMENTS - 1) {
		gone_by[k] = 0
	}
	skip
}

/* Also ina_slot_flush(): either way the sum goes on, and is traced. */
inline slot_evict() {
	send(REDUCER(slot.seq), CONTRIBUTION, slot.seq, slot.ranks, F_VIA, slot.words);
	gone_by[slot.seq] = gone_by[slot.seq] | slot.ranks;
	clear(slot)
}

inline slot_pass() {
	send(REDUCER(seq), CONTRIBUTION, seq, ranks, F_VIA, words);
	gone_by[seq] = gone_by[seq] | ranks
}

inline slot_join() {
	if
	:: SLOT_OVERLAPS ->
		if
		:: flags & F_REPEAT -> slot_evict()
		:: else
		fi
	:: else ->
		merge(slot);
		if
		:: !awaited || flags & F_REPEAT -> slot_evict()
		:: else
		fi
	fi
}

inline slot_claim(preempts) {
	if
	:: slot.state && preempts -> slot_evict()
	:: else
	fi;
	if
	:: slot.state -> slot_pass()
	:: else -> slot.state = PARTIAL; slot.seq = seq; merge(slot)
	fi
}

inline slot_contribution(preempts) {
	awaited = SLOT_AWAITED & ~ranks;
	if
	:: !(flags & F_REPEAT) && gone_by[seq] & ranks -> slot_pass()
	:: else ->
		if
		:: SLOT_HOLDS -> slot_join()
		:: !SLOT_HOLDS && (!awaited || flags & (F_BYPASS | F_REPEAT)) -> slot_pass()
		:: else -> slot_claim(preempts)
		fi
	fi
}

inline slot_query() {
	if
	:: SLOT_HOLDS && slot.ranks & ranks ->
		send(ASKER, STATUS, seq, ALL & ~SLOT_AWAITED, F_VIA, 0)
	:: else -> send(REDUCER(seq), QUERY, seq, ranks, 0, 0)
	fi
}

inline switch_input(preempts) {
	if
	:: type == CONTRIBUTION -> slot_contribution(preempts)
	:: type == QUERY -> slot_query()
	:: type == RESULT ->
		for (r : 0 .. SENDERS - 1) {
			if
			:: ranks & BIT(r) -> send(r, RESULT, seq, 0, 0, words)
			:: else
			fi
		}
		skip
	fi
}
