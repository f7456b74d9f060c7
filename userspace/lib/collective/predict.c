// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "predict.h"

/* The votes must come back to every rank, which only an allreduce's do. */
static bool is_predictable(const struct ina_call *call)
{
	return call->args.kind == INA_ALLREDUCE &&
	       ina_blocks(call->args.count) <= INA_PREDICTED_BLOCKS;
}

static bool fits(const struct ina_prediction *entry,
		 const struct ina_call *call)
{
	return entry->count == call->args.count &&
	       entry->type == call->args.type;
}

/* The entry for @call's shape, or else the one unused for longest. */
static struct ina_prediction *find(struct ina_predictions *all,
				   const struct ina_call *call)
{
	struct ina_prediction *oldest = all->of_shape;

	for (int i = 0; i < INA_PREDICTIONS; i++) {
		struct ina_prediction *entry = &all->of_shape[i];

		if (fits(entry, call))
			return entry;
		if (entry->used_at < oldest->used_at)
			oldest = entry;
	}
	return oldest;
}

const s16 *ina_predict(struct ina_predictions *all, const struct ina_call *call)
{
	const struct ina_prediction *entry;

	if (!is_predictable(call))
		return NULL;
	entry = find(all, call);
	return fits(entry, call) && entry->steady ? entry->exponents : NULL;
}

void ina_learn(struct ina_predictions *all, const struct ina_call *call,
	       const s16 *agreed)
{
	size_t bytes = ina_blocks(call->args.count) * sizeof(s16);
	struct ina_prediction *entry;

	if (!is_predictable(call))
		return;
	entry = find(all, call);
	entry->steady = !fits(entry, call) ||
			!memcmp(entry->exponents, agreed, bytes);
	entry->count = call->args.count;
	entry->type = call->args.type;
	entry->used_at = ++all->clock;
	memcpy(entry->exponents, agreed, bytes);
}

/* A block of zeros sums to zeros with any exponent, and has no vote. */
void ina_vote(const struct ina_call *call, struct ina_votes *votes,
	      s16 *exponents, const s16 *predicted, bool specials)
{
	int of_zeros = ina_least_exponent(&ina_formats[call->args.type]);

	for (size_t i = 0; i < ina_blocks(call->args.count); i++) {
		int off = exponents[i] - predicted[i];

		votes[i] = (struct ina_votes){ .specials = specials };
		if (off > INA_VOTE_REACH)
			votes[i].far_above = 1;
		else if (off >= -INA_VOTE_REACH)
			votes[i].near[off + INA_VOTE_REACH] = exponents[i] !=
							      of_zeros;
		else
			votes[i].far_below = exponents[i] != of_zeros;
		if (off < 0)
			exponents[i] = predicted[i];
	}
}

enum ina_verdict ina_count_votes(const struct ina_call *call,
				 const struct ina_votes *votes, s16 *agreed,
				 const s16 *predicted)
{
	enum ina_verdict verdict = INA_PREDICTED;

	for (size_t i = 0; i < ina_blocks(call->args.count); i++) {
		int top = 2 * INA_VOTE_REACH;

		while (top >= 0 && !votes[i].near[top])
			top--;
		if (votes[i].far_above || (top < 0 && votes[i].far_below))
			return INA_UNKNOWN;
		agreed[i] = predicted[i] + (top < 0 ? 0 : top - INA_VOTE_REACH);
		if (agreed[i] != predicted[i])
			verdict = INA_CORRECTED;
	}
	return verdict;
}
