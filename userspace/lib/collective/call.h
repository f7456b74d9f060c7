/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One rank's part in one collective, from its arguments to its end. */
#ifndef INA_LIB_CALL_H
#define INA_LIB_CALL_H

#include "lib/math/coding.h"

#define INA_COLLECTIVES (INA_REDUCE_SCATTER + 1)
#define INA_COUNT_BITS 44
#define INA_COUNT_MAX ((1ULL << INA_COUNT_BITS) - 1)

struct ina_collective_traits {
	const char *name;
	enum ina_message_kind kind; /* of the messages with its values */
	bool reduces; /* has a type and an operation; else counts bytes */
	bool rooted;
	bool sends_parts,
		receives_parts; /* that buffer has one for each rank */
};

extern const struct ina_collective_traits ina_collectives[INA_COLLECTIVES];

struct ina_call {
	/* Checked, and 0 in every member that has no effect on this rank. */
	struct ina_collective args;
	size_t value_bytes, send_bytes, recv_bytes;
	bool fixed; /* a float sum or mean in block fixed point */

	/* The rest is the pipeline's. */
	size_t last; /* its last message's number plus one, once all are posted */
	size_t chunk; /* values of each part in a message */
	size_t wire_bytes; /* of a value in a message */
	bool direct; /* the owner works on the caller's buffers, not the ring */

	/* Only if @fixed. */
	size_t agreed; /* values of each part whose exponents have come back */
	s16 seam; /* this rank's exponent for the block where its part begins */
	struct ina_coder coder;
};

/* Fills @call from @args, or explains with -EINVAL. @fixed is the job's. */
int ina_call_prepare(struct ina_call *call, const struct ina_collective *args,
		     u32 rank, u32 ranks, bool fixed,
		     char error[INA_ERROR_BYTES]);

/* @who is the function that got the value. Both explain with -EINVAL. */
int ina_check_priority(const char *who, int priority,
		       char error[INA_ERROR_BYTES]);
int ina_check_precision(const char *who, int bits, char error[INA_ERROR_BYTES]);
/* Checks @bits, or if they are 0 reads them from INA_PRECISION. */
int ina_choose_precision(int *bits, char error[INA_ERROR_BYTES]);

static inline bool ina_overlap(const void *a, size_t a_bytes, const void *b,
			       size_t b_bytes)
{
	size_t ahead = (size_t)b - (size_t)a;

	return a_bytes && b_bytes && (ahead < a_bytes || -ahead < b_bytes);
}

#endif /* INA_LIB_CALL_H */
