/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The two ways in which FATAL_NARROW breaks its victim's link. */
#ifndef INA_SELFTESTS_BROKEN_LINK_H
#define INA_SELFTESTS_BROKEN_LINK_H

#include "trial.h"

/* Whether the link loses contributions and results, and not large packets. */
static inline bool narrow_by_type(const struct trial *trial)
{
	return trial->odd_field % 2;
}

static inline bool crosses_narrow_link(const struct trial *trial, u32 from,
				       u32 to)
{
	return trial->fatal == FATAL_NARROW && trial->injected &&
	       (from == trial->victim || to == trial->victim);
}

#endif /* INA_SELFTESTS_BROKEN_LINK_H */
