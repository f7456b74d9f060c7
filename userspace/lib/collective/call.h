/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* One rank's part in one collective, from its arguments to its end. */
#ifndef INA_LIB_COLLECTIVE_CALL_H
#define INA_LIB_COLLECTIVE_CALL_H

#include "lib/math/coding.h"

#define INA_COLLECTIVES (INA_REDUCE_SCATTER + 1)
#define INA_COUNT_BITS 44
#define INA_COUNT_MAX ((1ULL << INA_COUNT_BITS) - 1)

struct ina_collective_traits {
	const char *name;
	enum ina_message_kind kind; /* of the messages with its values */
	bool reduces; /* has a type and an operation; else counts bytes */
	bool rooted;
	/* The send or the recv buffer has a part for each rank. */
	bool sends_parts, receives_parts;
};

extern const struct ina_collective_traits ina_collectives[INA_COLLECTIVES];

struct ina_call {
	/* Checked, and 0 in every member that has no effect on this rank. */
	struct ina_collective args;
	size_t value_bytes, send_bytes, recv_bytes;
	bool fixed; /* a float sum or mean in block fixed point */

	/* Set when the call is posted. */
	size_t last; /* its last message's number plus one, once all are posted */
	size_t chunk_values; /* of each part in a message */
	size_t wire_bytes; /* of a value in a message */
	bool direct; /* the owner works on the caller's buffers, not the ring */

	/* Only if @fixed. */
	size_t agreed; /* values of each part whose exponents have come back */
	s16 boundary_exponent; /* of the block in which this rank's part begins */
	struct ina_coder coder;
};

/**
 * ina_call_prepare() - check a collective's arguments, and work out its sizes
 * @call: the result
 * @args: the caller's, with the communicator's priority and precision filled in
 * @rank: this rank
 * @ranks: the job's size
 * @fixed: the job sums floats in fixed point
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int ina_call_prepare(struct ina_call *call, const struct ina_collective *args,
		     u32 rank, u32 ranks, bool fixed,
		     char error[INA_ERROR_BYTES]);

/**
 * ina_check_priority() - check a priority that the application gave
 * @who: the function that got it, for the message
 * @priority: the value
 * @error: gets the reason for -EINVAL
 */
int ina_check_priority(const char *who, int priority,
		       char error[INA_ERROR_BYTES]);

/**
 * ina_check_precision() - check a precision that the application gave
 * @who: the function that got it, for the message
 * @bits: the value
 * @error: gets the reason for -EINVAL
 */
int ina_check_precision(const char *who, int bits, char error[INA_ERROR_BYTES]);

/**
 * ina_choose_precision() - check a job's precision, or take it from INA_PRECISION
 * @bits: is read from the variable if it is 0
 * @error: gets the reason for -EINVAL
 */
int ina_choose_precision(int *bits, char error[INA_ERROR_BYTES]);

static inline bool ina_overlap(const void *a, size_t a_bytes, const void *b,
			       size_t b_bytes)
{
	size_t ahead = (size_t)b - (size_t)a;

	return a_bytes && b_bytes && (ahead < a_bytes || -ahead < b_bytes);
}

#endif /* INA_LIB_COLLECTIVE_CALL_H */
