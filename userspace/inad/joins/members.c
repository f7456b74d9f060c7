// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <inad/net/netns.h>
#include <util/must.h>

#include "member.h"
#include "members.h"

struct member *members_find(const struct members *set,
			    const struct ina_addr *endpoint)
{
	for (u32 i = 0; i < set->count; i++)
		if (set->of[i] &&
		    ina_ip_equal(&set->of[i]->contact->addr, endpoint))
			return set->of[i];
	return NULL;
}

static struct member *take_out(struct members *set,
			       const struct ina_addr *endpoint)
{
	struct member *member = members_find(set, endpoint);

	for (u32 i = 0; i < set->count; i++)
		if (set->of[i] == member)
			set->of[i] = NULL;
	return member;
}

void members_leave(struct members *set)
{
	for (u32 i = 0; i < set->count; i++) {
		if (set->of[i])
			member_leave(set->of[i]);
		free(set->of[i]);
	}
	free(set->of);
	set->of = NULL;
	set->count = 0;
}

void members_join(struct members *set, struct netns *netns,
		  const struct ina_addr *endpoints, u32 count,
		  const struct join_message *claim)
{
	struct member **of = must_alloc(1, (count + 1) * sizeof(*of));

	for (u32 i = 0; i < count; i++)
		of[i] = take_out(set, &endpoints[i]) ?:
				must_alloc(1, sizeof(**of));
	members_leave(set);
	set->of = of;
	set->count = count;
	for (u32 i = 0; i < count; i++) {
		of[i]->answered = set->answered;
		member_join(of[i], netns, &endpoints[i], claim);
	}
}
