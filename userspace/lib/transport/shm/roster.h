/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Which ranks share a host, in which order they reduce, and which one leads them. */
#ifndef INA_LIB_TRANSPORT_SHM_ROSTER_H
#define INA_LIB_TRANSPORT_SHM_ROSTER_H

#include <core/types.h>

/*
 * Host h is rank h of the flow, and rank 0 is on host 0. Its ranks are
 * @order[@first[h]] to @order[@first[h + 1] - 1]. They reduce integers in that
 * order. The last is the leader, which alone sends and receives.
 */
struct ina_roster {
	u32 size, hosts;
	u16 first[INA_RANKS_MAX + 1];
	u8 order[INA_RANKS_MAX];
	u8 host_of[INA_RANKS_MAX];
};

/**
 * ina_roster_count() - how many ranks a host has
 * @roster: the ranks, by host
 * @host: the host's index
 */
static inline u32 ina_roster_count(const struct ina_roster *roster, u32 host)
{
	return roster->first[host + 1] - roster->first[host];
}

/**
 * ina_roster_leader() - the rank that leads a host: its last in the roster
 * @roster: the ranks, by host
 * @host: the host's index
 */
static inline u32 ina_roster_leader(const struct ina_roster *roster, u32 host)
{
	return roster->order[roster->first[host + 1] - 1];
}

/**
 * ina_roster_leads() - whether a rank is its host's leader
 * @roster: the ranks, by host
 * @rank: the rank
 */
static inline bool ina_roster_leads(const struct ina_roster *roster, u32 rank)
{
	return ina_roster_leader(roster, roster->host_of[rank]) == rank;
}

#endif /* INA_LIB_TRANSPORT_SHM_ROSTER_H */
