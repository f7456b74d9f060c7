/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A small float sum in one round trip instead of two. Its values are coded with
 * the exponents of the last sum of that shape, and in the same message each rank
 * votes on how far its own lie from those. The sum counts only if the votes show
 * the very exponents that a round of their own would have agreed on, so history
 * changes the time that a sum takes and never its bits.
 *
 * Only agreed exponents are remembered, so all ranks predict alike.
 */
#ifndef INA_LIB_PREDICT_H
#define INA_LIB_PREDICT_H

#include "call.h"

#define INA_PREDICTED_BLOCKS 64
#define INA_PREDICTIONS 32
/* How far off a prediction may be for the votes to give the true exponent. */
#define INA_VOTE_REACH 2

/* Counts of ranks for one block. None carries, so any words can sum them. */
struct ina_votes {
	u16 far_below;
	u16 near[2 * INA_VOTE_REACH + 1];
	u16 far_above;
	u16 specials;
};

struct ina_prediction {
	size_t count; /* 0 if unused */
	enum ina_type type;
	u64 used_at;
	bool steady; /* the last sum did not change the exponents */
	s16 exponents[INA_PREDICTED_BLOCKS];
};

struct ina_predictions {
	u64 clock;
	struct ina_prediction of_shape[INA_PREDICTIONS];
};

enum ina_verdict {
	INA_PREDICTED, /* the sum is right */
	INA_CORRECTED, /* it is not, but the exponents are now known */
	INA_UNKNOWN,
};

/* The exponents to try for @call, or NULL. */
const s16 *ina_predict(struct ina_predictions *all,
		       const struct ina_call *call);
/* Does nothing for a call that is never predicted. */
void ina_learn(struct ina_predictions *all, const struct ina_call *call,
	       const s16 *agreed);

/* Votes with this rank's @exponents, and raises them to those @predicted. */
void ina_vote(const struct ina_call *call, struct ina_votes *votes,
	      s16 *exponents, const s16 *predicted, bool specials);
/* Writes the @agreed exponents, unless they are unknown. */
enum ina_verdict ina_count_votes(const struct ina_call *call,
				 const struct ina_votes *votes, s16 *agreed,
				 const s16 *predicted);

#endif /* INA_LIB_PREDICT_H */
