// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <search.h>

#include <util/must.h>

#include "util/loop.h"
#include "tally.h"

struct mark {
	struct ina_addr addr; /* first, as the tree's key */
	u32 count;
};

static int by_ip(const void *a, const void *b)
{
	const struct ina_addr *x = a, *y = b;

	return memcmp(x->ip, y->ip, sizeof(x->ip));
}

static struct mark *find(const struct tally *tally, const struct ina_addr *addr)
{
	struct mark **found = tfind(addr, &tally->tree, by_ip);

	return found ? *found : NULL;
}

u32 tally_of(const struct tally *tally, const struct ina_addr *addr)
{
	const struct mark *mark = find(tally, addr);

	return mark ? mark->count : 0;
}

void tally_add(struct tally *tally, const struct ina_addr *addr, int change)
{
	struct mark *mark = find(tally, addr);

	if (!mark) {
		mark = must_alloc(1, sizeof(*mark));
		mark->addr = *addr;
		must(tsearch(mark, &tally->tree, by_ip));
	}
	mark->count += change;
	if (mark->count)
		return;
	tdelete(mark, &tally->tree, by_ip);
	free(mark);
}
