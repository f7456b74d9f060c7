/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What a packet at the switch target must hold. Its words follow from its
 * header, so whatever leaves shows whether a rank was counted twice, left out,
 * added out of order, or taken from another fragment or job.
 */
#ifndef INA_FUZZ_SUMS_H
#define INA_FUZZ_SUMS_H

#include <core/layout.h>

#define SUMS_RANKS_MAX 8

/* The ranks that send floats, and the groups that each is in. */
struct groups {
	u32 ranks;
	struct ina_labels labels[SUMS_RANKS_MAX];
};

union granule {
	u64 word[INA_QUADS];
	float value[INA_GRANULE / sizeof(float)];
};

/* Whether @set is one of the ranks, or one whole group of them. */
bool sums_is_group(const struct groups *groups, const struct ina_ranks *set);
/* Each granule of the payload under @hdr. */
union granule sums_granule(const struct groups *groups,
			   const struct ina_hdr *hdr);

#endif /* INA_FUZZ_SUMS_H */
