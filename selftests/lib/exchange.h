/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* An exchange for forked ranks, and hosts on loopback. */
#ifndef INA_SELFTESTS_LIB_EXCHANGE_H
#define INA_SELFTESTS_LIB_EXCHANGE_H

#include "ranks.h"

/* Call it before the ranks start. It leaves the environment no job. */
void prepare_exchange(int ranks);
struct ina_options options_of(int rank);
/* Ends the rank on any failure. */
struct ina_comm *join_with(int rank);
/* Returns once all ranks of prepare_exchange() have called it. */
void await_ranks(void);

/*
 * Different users share no memory, so a user namespace for each rank makes
 * hosts of them. Rank r is on @layout[r], as in "abab".
 */
bool can_make_hosts(void);
void move_to_host(const char *layout, int rank);

#endif /* INA_SELFTESTS_LIB_EXCHANGE_H */
