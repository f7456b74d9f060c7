/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The survivors' agreement of include/core/members/members.h, with its names.
 *
 *	RANKS		3 or 4
 *	KILLS		ranks that may die, at any moment
 *	MISTAKES	times that a rank may give up a live one, as in a partition
 *	DELAYS		messages that may be overtaken by any number of others
 *
 * A rank may hear any other's present state at any time, or never, which covers
 * loss and repeats. The steps that carry pieces are left out: they change no view.
 * From every state the faults may also stop, and then all ranks must come to an end.
 */
#ifndef MISTAKES
#define MISTAKES 0
#endif
#ifndef DELAYS
#define DELAYS 0
#endif

#define ALL ((1 << RANKS) - 1)
#define BIT(r) (1 << (r))
#define HAS(set, r) ((set) >> (r) & 1)
#define COUNT(set) (HAS(set, 0) + HAS(set, 1) + HAS(set, 2) + HAS(set, 3))

#define RUNNING 0
#define CALLED 1
#define BUILT 2
#define DECIDED 3
#define EXCLUDED 4

#define VOTERS(r) (ALL & ~dead[r])
#ifdef BREAK_QUORUM
#define QUORUM(r, set) true
#else
/* Twice the votes, and one more for the lowest voter's. */
#define QUORUM(r, set) (2 * COUNT((set) & VOTERS(r)) + \
	((set) & VOTERS(r) & -VOTERS(r) -> 1 : 0) > COUNT(VOTERS(r)))
#endif

byte state[RANKS], view[RANKS] = ALL, dead[RANKS], awaited[RANKS], built[RANKS];
byte killed, kills = KILLS, mistakes = MISTAKES, delays = DELAYS;
/* The delayed message; @late_from is 1 + its sender. */
byte late_from, late_state, late_view, late_dead;

hidden byte lost, i, j, round, whole, jobs;

#define LIVE(r) (!HAS(killed, r))
#define ACTIVE(r) (LIVE(r) && state[r] < DECIDED)
#define SHOWN(r) (state[r] == EXCLUDED -> 0 : view[r])

inline end_as(r, how) {
	state[r] = how;
	awaited[r] = 0;
	if
	:: how == DECIDED -> view[r] = built[r]
	:: else -> view[r] = 0
	fi;
	built[r] = 0
}

inline check_step(r) {
	if
	:: !awaited[r] && state[r] == CALLED -> built[r] = 0
	:: !awaited[r] && state[r] == BUILT -> end_as(r, DECIDED)
	:: else
	fi
}

inline enter(r, step) {
	state[r] = step;
	awaited[r] = view[r] & ~BIT(r);
	if
	:: step == BUILT -> built[r] = view[r]
#ifdef BREAK_KEEPING
	:: else -> built[r] = 0
#else
	:: else
#endif
	fi;
	check_step(r)
}

inline restart(r) {
	if
	:: QUORUM(r, view[r]) -> enter(r, CALLED)
	:: else -> end_as(r, EXCLUDED)
	fi
}

inline give_up(r, ranks) {
	if
	:: view[r] & (ranks) ->
		view[r] = view[r] & ~(ranks);
		if
		:: state[r] != RUNNING -> restart(r)
		:: else
		fi
	:: else
	fi
}

inline take_view(r, from, its_state, its_view, its_dead) {
	dead[r] = dead[r] | its_dead;
	if
	:: !HAS(view[r], from) -> lost = its_dead
	:: HAS(view[r], from) && HAS(its_view, r) && QUORUM(r, its_view) ->
		lost = ALL & ~its_view | dead[r]
	:: else -> lost = its_dead | BIT(from)
	fi;
	give_up(r, lost);
	if
	:: its_state == state[r] && its_view == view[r] && HAS(awaited[r], from) ->
		awaited[r] = awaited[r] & ~BIT(from);
		check_step(r)
	/* The answer to a rank that is one step behind. */
	:: its_state == BUILT && state[r] == CALLED && its_view == view[r] &&
	   HAS(awaited[r], from) ->
		awaited[r] = awaited[r] & ~BIT(from);
		check_step(r)
	:: else
	fi
}

inline take(r, from, its_state, its_view, its_dead) {
	if
	:: its_state == DECIDED && !HAS(its_view, r) -> end_as(r, EXCLUDED)
	:: its_state == DECIDED && HAS(its_view, r) && HAS(view[r], from) ->
		/* A member's decision is always for a job that this rank holds. */
		assert(built[r] == its_view);
		end_as(r, DECIDED)
	:: else -> take_view(r, from, its_state, its_view, its_dead)
	fi
}

/* What @r gets when it probes @from: an answer, or a bounce. */
inline probe(r, from) {
	if
	:: LIVE(from) -> take(r, from, state[from], SHOWN(from), dead[from])
	:: else -> dead[r] = dead[r] | BIT(from); give_up(r, BIT(from))
	fi
}

inline advance(r) {
	if
	:: state[r] == RUNNING -> restart(r)
	:: state[r] == CALLED && !awaited[r] -> enter(r, BUILT)
	:: else
	fi
}

/* A job can run if all its members have decided on it, and none has died. */
inline judge() {
	jobs = 0;
	for (i : 0 .. RANKS - 1) {
		whole = LIVE(i) && state[i] == DECIDED;
		for (j : 0 .. RANKS - 1) {
			whole = whole && (!HAS(view[i], j) ||
				j >= i && LIVE(j) && state[j] == DECIDED && view[j] == view[i]);
			/* Without mistakes all survivors are in one job. */
			assert(mistakes < MISTAKES || !LIVE(i) || !LIVE(j) ||
			       state[i] == DECIDED && view[i] == view[j] && HAS(view[i], j))
		}
		jobs = jobs + whole;
		assert(!ACTIVE(i))
	}
	assert(jobs <= 1)
}

inline settle() {
	for (round : 1 .. 6) {
		for (i : 0 .. RANKS - 1) {
			for (j : 0 .. RANKS - 1) {
				if
				:: ACTIVE(i) && j == i -> advance(i)
				:: ACTIVE(i) && j != i && HAS(view[i], j) -> probe(i, j)
				:: else
				fi
			}
		}
	}
}

#define PAIR(r, o) \
	:: d_step { ACTIVE(r) -> probe(r, o) } \
	:: d_step { mistakes && ACTIVE(r) && HAS(view[r], o) -> \
		mistakes--; give_up(r, BIT(o)) }

#define ALONE(r) \
	:: d_step { ACTIVE(r) -> advance(r) } \
	:: d_step { kills && LIVE(r) -> kills--; killed = killed | BIT(r); \
		state[r] = 0; view[r] = 0; dead[r] = 0; awaited[r] = 0; built[r] = 0 } \
	:: d_step { delays && !late_from && LIVE(r) -> delays--; late_from = r + 1; \
		late_state = state[r]; late_view = SHOWN(r); late_dead = dead[r] } \
	:: d_step { late_from && late_from != r + 1 && ACTIVE(r) -> \
		take(r, (late_from - 1), late_state, late_view, late_dead); \
		late_from = 0; late_state = 0; late_view = 0; late_dead = 0 }

active proctype job() {
	do
	ALONE(0) ALONE(1) ALONE(2)
	PAIR(0, 1) PAIR(0, 2) PAIR(1, 0) PAIR(1, 2) PAIR(2, 0) PAIR(2, 1)
#if RANKS == 4
	ALONE(3) PAIR(0, 3) PAIR(1, 3) PAIR(2, 3) PAIR(3, 0) PAIR(3, 1) PAIR(3, 2)
#endif
	:: break
	od;
	skip;
	d_step { settle(); judge(); skip }
}
