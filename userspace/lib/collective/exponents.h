/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The exponents that a sum in fixed point needs before its values can be
 * scaled. One message carries those of a batch of chunks. It is sent a batch
 * ahead, so that waiting for it never drains the pipeline:
 *
 *	E0  E1  chunks of 0  E2  chunks of 1  E3  chunks of 2 ...
 *
 * Results come back in that order too, so two tables of exponents are enough.
 */
#ifndef INA_LIB_COLLECTIVE_EXPONENTS_H
#define INA_LIB_COLLECTIVE_EXPONENTS_H

#include "pipeline.h"

/*
 * Finds this rank's exponents for the whole blocks that the @count values from
 * @index touch. True if those hold an Inf or a NaN.
 */
bool ina_scan_exponents(const struct ina_call *call, s16 *exponents,
			size_t index, size_t count);

/* Posts the next batch's exponents, and waits for those of the batch at @first. */
int ina_begin_batch(struct ina_pipeline *p, struct ina_call *call,
		    size_t first);

/* The table of the batch that holds the value @first of each part. */
struct ina_exponents *ina_batch_of(struct ina_pipeline *p,
				   const struct ina_call *call, size_t first);
const s16 *ina_exponents_of(struct ina_pipeline *p,
			    const struct ina_chunk *chunk, u32 part);

#endif /* INA_LIB_COLLECTIVE_EXPONENTS_H */
