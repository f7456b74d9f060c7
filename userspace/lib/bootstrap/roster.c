// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "roster.h"

void ina_place_find(struct ina_place *place)
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	struct stat namespace;

	memset(place, 0, sizeof(*place));
	if (fd < 0)
		return;
	if (!stat("/proc/thread-self/ns/net", &namespace) &&
	    read(fd, place->boot, sizeof(place->boot)) > 0)
		place->namespace = namespace.st_ino;
	close(fd);
}

bool ina_place_same(const struct ina_place *a, const struct ina_place *b)
{
	return a->namespace && !memcmp(a, b, sizeof(*a));
}

static bool can_share(const struct ina_card *a, const struct ina_card *b)
{
	return a->door && b->door && a->uid == b->uid &&
	       ina_place_same(&a->place, &b->place);
}

static void find_hosts(struct ina_roster *roster, const struct ina_card *cards,
		       bool apart)
{
	roster->hosts = 0;
	for (u32 rank = 0; rank < roster->size; rank++) {
		u32 mate = apart ? rank : 0;

		while (mate < rank && !can_share(&cards[mate], &cards[rank]))
			mate++;
		roster->host_of[rank] = mate < rank ? roster->host_of[mate] :
						      roster->hosts++;
	}
}

/*
 * The one place that chooses the order: by INA_ORDER, and of equals the highest
 * rank first. The lowest leads, so it is last. No result depends on the choice.
 */
static void order_host(const struct ina_roster *roster,
		       const struct ina_card *cards, u32 host, u8 *order)
{
	u32 others = ina_roster_count(roster, host) - 1, count = 0;

	for (u32 rank = roster->size; rank--;) {
		u32 at = count;

		if (roster->host_of[rank] != host)
			continue;
		for (; at && count < others &&
		       cards[order[at - 1]].order > cards[rank].order;
		     at--)
			order[at] = order[at - 1];
		order[at] = rank;
		count++;
	}
}

void ina_roster_make(struct ina_roster *roster, const struct ina_card *cards,
		     u32 size)
{
	bool needs_flow = false;

	*roster = (struct ina_roster){ .size = size };
	for (u32 rank = 0; rank < size; rank++)
		needs_flow |= cards[rank].needs_flow;
	find_hosts(roster, cards, false);
	if (roster->hosts == 1 && needs_flow)
		find_hosts(roster, cards, true);

	for (u32 rank = 0; rank < size; rank++)
		roster->first[roster->host_of[rank] + 1]++;
	for (u32 host = 0; host < roster->hosts; host++) {
		roster->first[host + 1] += roster->first[host];
		order_host(roster, cards, host,
			   &roster->order[roster->first[host]]);
	}
}
