/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which ranks share a host, in which order they reduce, and who leads them. */
#ifndef INA_LIB_ROSTER_H
#define INA_LIB_ROSTER_H

#include <core/types.h>

/* A network namespace of one running kernel. All zeros if /proc does not say. */
struct ina_place {
	char boot[40];
	u64 namespace;
};

void ina_place_find(struct ina_place *place);
bool ina_place_same(const struct ina_place *a, const struct ina_place *b);

/* What keeps a rank from using more lanes. */
enum ina_lanes_limit {
	INA_LANES_BY_CPUS,
	INA_LANES_BY_LINK,
	INA_LANES_BY_JOBS,
};

/*
 * What a rank tells the others of itself. Its size and the place of @version
 * never change, so that ranks of different versions can refuse each other.
 */
struct ina_card {
	u16 version;
	u8 lanes; /* INA_LANES; 0: not set */
	u8 lanes_most; /* that its machine could use */
	u32 uid;
	struct ina_place place;
	u64 door; /* the name of its Unix socket; 0: it shares no memory */
	u8 secret[INA_KEY_BYTES]; /* its leader shows this with the memory */
	u16 needs_flow; /* INA_REQUIRE asks for something that only a flow has */
	u8 fixed; /* INA_FLOATS=fixed */
	u8 lanes_limit; /* enum ina_lanes_limit */
	u32 order; /* INA_ORDER */
};

/*
 * Host h is rank h of the flow, and rank 0 is on host 0. Its ranks are
 * @order[@first[h]] to @order[@first[h + 1] - 1]. They reduce integers in
 * that order, and the last one leads: it alone sends and receives.
 */
struct ina_roster {
	u32 size, hosts;
	u16 first[INA_RANKS_MAX + 1];
	u8 order[INA_RANKS_MAX];
	u8 host_of[INA_RANKS_MAX];
};

void ina_roster_make(struct ina_roster *roster, const struct ina_card *cards,
		     u32 size);

static inline u32 ina_roster_count(const struct ina_roster *roster, u32 host)
{
	return roster->first[host + 1] - roster->first[host];
}

static inline u32 ina_roster_leader(const struct ina_roster *roster, u32 host)
{
	return roster->order[roster->first[host + 1] - 1];
}

static inline bool ina_roster_leads(const struct ina_roster *roster, u32 rank)
{
	return ina_roster_leader(roster, roster->host_of[rank]) == rank;
}

#endif /* INA_LIB_ROSTER_H */
