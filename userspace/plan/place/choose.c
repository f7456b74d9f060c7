// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Finds hosts for a shape: those in use first, in few racks, and tight. */
#include "internal.h"

struct choice {
	const struct placer *placer;
	bool fast_first; /* tight choices have overloaded links */
	bool merges; /* the job uses endpoints */
	u32 *sites; /* with room enough so far; the chosen ones first */
	u32 taken;
};

static int compare_domains(const struct choice *choice, u32 left, u32 right)
{
	const struct domain *a = &choice->placer->domains[left];
	const struct domain *b = &choice->placer->domains[right];
	double merge_a = choice->merges ? a->merge_gbps : 0;
	double merge_b = choice->merges ? b->merge_gbps : 0;

	return (merge_b > PLACE_EPSILON) - (merge_a > PLACE_EPSILON) ?:
		       (choice->fast_first ? compare_numbers(b->spare_gbps, a->spare_gbps) : 0) ?:
		       compare_numbers(b->tally, a->tally) ?:
		       compare_numbers(merge_b, merge_a)   ?:
		       compare_numbers(left, right);
}

static int compare_sites(const void *left, const void *right, void *context)
{
	const struct choice *choice = context;
	const struct site *a = &choice->placer->sites[*(const u32 *)left];
	const struct site *b = &choice->placer->sites[*(const u32 *)right];

	if (site_is_idle(a) != site_is_idle(b))
		return site_is_idle(a) - site_is_idle(b);
	for (u32 tier = choice->placer->tiers - 2; tier; tier--)
		if (a->domain[tier] != b->domain[tier])
			return compare_domains(choice, a->domain[tier],
					       b->domain[tier]);
	if (choice->fast_first && a->link_gbps != b->link_gbps)
		return a->link_gbps > b->link_gbps ? -1 : 1;
	return compare_numbers(a->free, b->free) ?: a < b ? -1 : 1;
}

/* Puts the @wanted best of @sites first, without sorting all that are worse. */
static void pick_best(struct choice *choice, u32 *sites, u32 count, u32 wanted)
{
	u32 kept = wanted;

	qsort_r(sites, kept, sizeof(*sites), compare_sites, choice);
	for (u32 i = wanted; i < count; i++) {
		u32 site = sites[i];

		if (compare_sites(&site, &sites[wanted - 1], choice) > 0)
			continue;
		sites[i] = sites[kept];
		sites[kept++] = site;
		if (kept < 2 * wanted)
			continue;
		qsort_r(sites, kept, sizeof(*sites), compare_sites, choice);
		kept = wanted;
	}
	qsort_r(sites, kept, sizeof(*sites), compare_sites, choice);
}

static u32 *tally_of(const struct choice *choice, u32 index, u32 tier)
{
	const struct site *site = &choice->placer->sites[choice->sites[index]];

	return &choice->placer->domains[site->domain[tier]].tally;
}

/* A domain weighs the hosts that the job has there, then those it could add. */
static void weigh_domains(const struct choice *choice, u32 end, u32 wanted)
{
	for (u32 tier = 1; tier + 1 < choice->placer->tiers; tier++) {
		for (u32 i = 0; i < end; i++)
			*tally_of(choice, i, tier) = 0;
		for (u32 i = choice->taken; i < end; i++)
			if (*tally_of(choice, i, tier) < wanted)
				++*tally_of(choice, i, tier);
		for (u32 i = 0; i < choice->taken; i++)
			*tally_of(choice, i, tier) += wanted;
	}
}

/* A host that fits a size fits all that follow, so no choice is regretted. */
void place_choose_sites(const struct attempt *attempt, const u32 *room,
			const u32 *sites, u32 site_count, const u32 *sizes,
			u32 count, struct share *shares)
{
	struct choice choice = {
		.placer = attempt->placer,
		.fast_first = attempt->fast_first,
		.merges = attempt->job->collective == PLACE_INA,
		.sites = must_alloc(site_count, sizeof(*sites)),
	};
	u32 end = 0;

	while (choice.taken < count) {
		u32 first = choice.taken, size = sizes[first], wanted = 1;

		while (first + wanted < count && sizes[first + wanted] == size)
			wanted++;
		for (; end < site_count && room[sites[end]] >= size; end++)
			choice.sites[end] = sites[end];
		weigh_domains(&choice, end, wanted);
		pick_best(&choice, choice.sites + first, end - first, wanted);
		for (; wanted--; choice.taken++)
			shares[choice.taken] =
				(struct share){ choice.sites[choice.taken],
						size };
	}
	free(choice.sites);
}
