// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <search.h>

#include <util/loop.h>
#include <util/must.h>

#include "ip_count.h"

struct ip_count {
	struct ina_addr addr; /* first, as the tree's key */
	u32 count;
};

static int by_ip(const void *a, const void *b)
{
	const struct ina_addr *x = a, *y = b;

	return memcmp(x->ip, y->ip, sizeof(x->ip));
}

static struct ip_count *find(const struct ip_counts *counts,
			     const struct ina_addr *addr)
{
	struct ip_count **found = tfind(addr, &counts->tree, by_ip);

	return found ? *found : NULL;
}

u32 ip_count_of(const struct ip_counts *counts, const struct ina_addr *addr)
{
	const struct ip_count *entry = find(counts, addr);

	return entry ? entry->count : 0;
}

void ip_count_add(struct ip_counts *counts, const struct ina_addr *addr,
		  int change)
{
	struct ip_count *entry = find(counts, addr);

	if (!entry) {
		entry = must_alloc(1, sizeof(*entry));
		entry->addr = *addr;
		must(tsearch(entry, &counts->tree, by_ip));
	}
	entry->count += change;
	if (entry->count)
		return;
	tdelete(entry, &counts->tree, by_ip);
	free(entry);
}
