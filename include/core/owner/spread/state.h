/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What an owner keeps to move load among endpoints; spread.h has the outline. */
#ifndef INA_CORE_OWNER_SPREAD_STATE_H
#define INA_CORE_OWNER_SPREAD_STATE_H

#include <core/packet.h>

/* The state of agree.c. A mask has a bit for each endpoint of rank 0's list. */
struct ina_agreement {
	bool fixed; /* this host's routes are a plan's or an administrator's */
	u32 stated[INA_ENDPOINTS_MAX]; /* this host's capacities */
	struct ina_spread_params params; /* rank 0's latest */
	struct ina_ranks differing; /* whose endpoints are not rank 0's */
	u64 serial; /* of @params; 0: those of the greeting */
	u32 from; /* the first fragment that they hold for */
	/* Who has yet to answer, and who is owed a packet of which kind. */
	struct ina_ranks unconfirmed, owed, owed_echo;
	u64 tell_at;
	u64 stamp; /* rank 0's time, for probes and echoes */
	u32 tries;
	/* Rank 0 only. */
	u32 owed_probes; /* a mask */
	u16 lacks[INA_RANKS_MAX]; /* a mask for each rank */
};

/* The state of meter.c. Its times are on @clock. */
struct ina_spread_meter {
	u32 members[INA_ENDPOINTS_MAX]; /* the ranks that each last reached */
	u32 regained; /* a mask: the endpoints that reach more of them again */
	u64 clock; /* runs while the flow is busy and not stalled */
	u64 busy; /* the flow's count when @clock was last advanced */
	u64 probe_at;
	u64 fragment_time; /* at the last sample's rate */
	u64 echo_rtt;
	u32 in_flight; /* the most in this sample */
	u8 peer; /* got the last echo request */
	bool alert; /* the last probe was slow */
	/* The sample that is running, or that begins with result @from. */
	bool running;
	u32 from;
	u32 down; /* a mask */
	u64 began_at, fragments, lost;
	struct ina_probe_counts {
		u32 rounds;
		u32 answered[INA_ENDPOINTS_MAX], slow[INA_ENDPOINTS_MAX];
		u32 run[INA_ENDPOINTS_MAX]; /* slow probes in a row */
	} count;
};

struct ina_sample {
	u64 rate; /* fragments in INA_RATE_TIME */
	u64 time;
	u32 losses; /* of this rank, in 1024 fragments */
	u32 overloaded, carrying, down; /* masks */
	u32 merged; /* the sum of @columns */
	u16 columns[INA_ENDPOINTS_MAX]; /* that go by each endpoint */
};

enum ina_search_phase {
	INA_SEARCH_STEADY,
	INA_SEARCH_DIRECT,
	INA_SEARCH_LOWER,
	INA_SEARCH_RAISE,
};

/* The state of search.c and raise.c. Its times are on the meter's clock. */
struct ina_search {
	u32 phase, tries, suspect_samples;
	u32 raises; /* that have worked, in a row */
	u32 failures; /* raises that have failed lately */
	u32 failed; /* a mask: the endpoints of a raise that has just failed */
	bool overloaded; /* it failed for that, and not for its rate alone */
	bool was_overloaded; /* an endpoint has been overloaded */
	u32 step; /* of the next raise, in eighths */
	u32 kept[INA_ENDPOINTS_MAX]; /* the best capacities so far */
	u32 left[INA_ENDPOINTS_MAX]; /* a dropped endpoint's last capacity */
	bool moved; /* they are not those that the trial began with */
	struct ina_sample before; /* the last sample before the trial */
	u64 best_rate, direct_rate, direct_at;
	u64 link_rate; /* of a host's link, as the model has it */
	u64 began_at, fragments; /* of the trial */
	u64 suspect_for;
	u64 search_at; /* or from @urgent_at on, if the rate has fallen */
	u64 urgent_at, settled_rate;
	u64 raise_at[INA_ENDPOINTS_MAX];
};

#endif /* INA_CORE_OWNER_SPREAD_STATE_H */
