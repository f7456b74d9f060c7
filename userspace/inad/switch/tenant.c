// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "datapath.h"
#include "tenant.h"

static struct tenant {
	u32 references;
	bool named;
	u32 uid, job;
} tenants[INA_TENANTS_MAX];

static int find_named(u32 uid, u32 job)
{
	for (int i = 0; i < INA_TENANTS_MAX; i++)
		if (tenants[i].named && tenants[i].uid == uid &&
		    tenants[i].job == job)
			return i;
	return -1;
}

/*
 * An ended job's slots count against its index until they are evicted, and its last
 * packets may still be in XDP. So pick the free index with the fewest slots, and
 * rotate among equals.
 */
static int find_free(void)
{
	const struct ina_tenants *count = datapath_held();
	static int last;
	int best = -1;

	for (int step = 1; step <= INA_TENANTS_MAX; step++) {
		int i = (last + step) % INA_TENANTS_MAX;

		if (!tenants[i].references &&
		    (best < 0 || count->of[i].held < count->of[best].held))
			best = i;
	}
	if (best >= 0)
		last = best;
	return best;
}

static int take(int index, u32 uid, u32 job)
{
	if (index >= 0)
		tenants[index] = (struct tenant){ tenants[index].references + 1,
						  true, uid, job };
	return index;
}

int tenant_get(u32 uid, u32 job)
{
	int index = find_named(uid, job);

	return take(index < 0 ? find_free() : index, uid, job);
}

void tenant_adopt(u32 index)
{
	tenants[index].references++;
}

int tenant_name(u32 index, u32 uid, u32 job)
{
	int named = !tenants[index].named && find_named(uid, job) < 0 ?
			    take(index, uid, job) :
			    tenant_get(uid, job);

	if (named >= 0)
		tenant_put(index);
	return named;
}

void tenant_put(u32 index)
{
	if (!--tenants[index].references)
		tenants[index].named = false;
}
