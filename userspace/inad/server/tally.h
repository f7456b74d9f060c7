/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* How many of something each IP address has. */
#ifndef INAD_TALLY_H
#define INAD_TALLY_H

#include "util/net/address.h"

struct tally {
	void *tree;
};

u32 tally_of(const struct tally *tally, const struct ina_addr *addr);
void tally_add(struct tally *tally, const struct ina_addr *addr, int change);

#endif /* INAD_TALLY_H */
