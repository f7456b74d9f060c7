/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How often each fault, and each way to recover, was seen to happen. */
#ifndef INA_SELFTESTS_COVERAGE_H
#define INA_SELFTESTS_COVERAGE_H

#include <tools/sim/sim.h>

#define COVERAGE_SIZES(X)                          \
	X(tiny, "1 to 8 ranks")                 \
	X(small, "9 to 32 ranks")               \
	X(medium, "33 to 64 ranks")             \
	X(large, "65 to 255 ranks")             \
	X(largest, "256 ranks")

#define COVERAGE_FAULTS(X)                                               \
	X(lost, "packet lost")                                        \
	X(overflowed, "packet dropped by a full queue")               \
	X(duplicated, "packet repeated")                              \
	X(reordered, "packet delayed")                                \
	X(corrupted, "packet damaged or cut short")                   \
	X(stale, "packet of a dead run")                              \
	X(link_down, "packet lost to a link that is down")            \
	X(black_hole, "packet lost to a half-working endpoint")       \
	X(restarted, "endpoint restarted")                            \
	X(died_answering, "endpoint died when only some had its result") \
	X(no_room, "contribution met a switch without room")          \
	X(replanned, "plan given or taken back")                      \
	X(lapsed, "lease run out")                                    \
	X(rerouted, "routes replaced")                                \
	X(retuned, "windows retuned")                                 \
	X(lock_busy, "fast path met a busy lock")                     \
	X(straggled, "rank straggled")                                \
	X(wrapped, "sequence numbers wrapped")

#define COVERAGE_RECOVERIES(X)                                           \
	X(welcome_again, "welcome asked for again")                   \
	X(gap_query, "query after a gap")                             \
	X(timed_query, "query after a time-out")                      \
	X(nacked_by_switch, "NACK from a switch")                     \
	X(nacked_by_reducer, "NACK from a reducer")                   \
	X(told_duplicate, "sender told of its duplicate")             \
	X(told_made, "query answered with word of the result")        \
	X(paced, "contribution sent by a flow that loss has paced")   \
	X(zeros, "contribution of zeros sent as a header")            \
	X(zeros_met, "zeros and other words met in a slot")           \
	X(pipelined, "contribution to a pipelined broadcast or reduce") \
	X(slot_status, "query answered by a slot")                    \
	X(reducer_status, "query answered by the reducer")            \
	X(kept_result, "query answered with the kept result")         \
	X(parting_result, "the same, by a rank that has closed")      \
	X(answered, "result made by a switch")                        \
	X(answered_again, "query answered with a switch's result")    \
	X(result_to_reducer, "switch's result sent to the reducer by a rank") \
	X(result_in_place, "result sent again from its message's place") \
	X(group_sum, "sum of a group of floats sent on")              \
	X(layout_asked, "layout asked for by a switch")               \
	X(unstaged, "floats dropped by their reducer")                \
	X(in_blocks, "fragment sent in a block of several")           \
	X(sent_again, "result written once for several ranks")        \
	X(resent_via, "resent by an endpoint")                        \
	X(resent_direct, "resent direct")                             \
	X(resent_fast, "resent by the fast path")                     \
	X(woken, "owner woken by the fast path")                      \
	X(slot_flushed, "slot emptied by a resend")                   \
	X(slot_overlap, "overlapping set refused by a slot")          \
	X(entry_overlap, "overlapping set refused by the reducer")    \
	X(superset, "partial sum replaced by a superset")             \
	X(entry_reused, "entry taken over")                           \
	X(too_old, "contribution older than what is kept")            \
	X(collided, "collision at a slot")                            \
	X(aged, "slot evicted for its age")                           \
	X(preempted, "slot preempted")                                \
	X(over_quota, "slot refused by a quota")                      \
	X(bypassed, "sent beyond the aggregator window")              \
	X(trace_lost, "fragment whose trace was displaced")           \
	X(marked, "result with an ECN mark")                          \
	X(no_way, "sender told that a lease has run out")             \
	X(went_direct, "endpoint told that ranks send direct")        \
	X(marked_down, "reducer said that its endpoint is down")         \
	X(given_up, "endpoint given up")                              \
	X(taken_back, "endpoint taken back")                          \
	X(forked, "result sent by one of several endpoints")          \
	X(reshared, "reducer table changed")                          \
	X(malformed, "packet dropped for its checksum or form")       \
	X(foreign, "packet dropped for its token")

/* Ranks that ended with each error, as the run's fatal fault called for. */
#define COVERAGE_ERRORS(X)                                  \
	X(ABSENT, "a rank never joined")                 \
	X(SILENT, "a rank fell silent")                  \
	X(LATE, "a rank's application stopped")          \
	X(MTU, "a path was too narrow")   \
	X(STALLED, "a path lost data but no pings")           \
	X(MISMATCH, "ranks disagreed on a message")      \
	X(CLOSED, "a rank left early")                   \
	X(ABORTED, "a rank aborted")

#define COVERAGE(X) \
	COVERAGE_SIZES(X) COVERAGE_FAULTS(X) COVERAGE_RECOVERIES(X) COVERAGE_ERRORS(X)

struct coverage {
	COVERAGE(INA_COUNTER_FIELD)
	u64 runs, failed, results;
	/* What the packet of this step met. */
	u8 arrived;
	bool slot_was_zeros;
	const struct ina_slot *slot;
	struct ina_hdr occupant;
	u64 *if_freed; /* to be counted if the occupant has left */
};

void coverage_add(struct coverage *sum, const struct coverage *part);
/* @node is about to take @hdr. */
void coverage_arrival(struct coverage *coverage, struct sim *sim, u32 node,
		      const struct ina_hdr *hdr);
/* @from sends @hdr to @to, with @len bytes of payload. */
void coverage_departure(struct coverage *coverage, struct sim *sim, u32 from,
			u32 to, const struct ina_hdr *hdr, u32 len);
/* After each of the simulator's steps. */
void coverage_step(struct coverage *coverage);
void coverage_error(struct coverage *coverage, u32 cause);
/* Adds what a run's own counters say, at its end. */
void coverage_run(struct coverage *coverage, struct sim *sim);
/* Returns how many things never happened, sizes apart. */
u32 coverage_print(const struct coverage *coverage);

#endif /* INA_SELFTESTS_COVERAGE_H */
