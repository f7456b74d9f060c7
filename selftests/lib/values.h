/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Seeded tensors, and a check of their allreduce that shares no code with it. */
#ifndef INA_SELFTESTS_VALUES_H
#define INA_SELFTESTS_VALUES_H

#include <lib/math/format.h>

/* Integers are the extreme ones with LARGEST, and otherwise any bits. */
enum flavor {
	GRADIENTS, /* a third zeros, the others over ten powers of ten */
	ANY_BITS,
	SPECIALS, /* gradients, with some infinities and NaNs */
	ZEROS,
	DENORMALS,
	LARGEST, /* at and near the largest value, of either sign */
	FAR_APART, /* neighbours differ by 2^100, or as far as float16 can */
	ONE_RANK, /* any bits on rank 1, and zeros on the others */
	FLAVORS
};

struct tensor {
	enum ina_type type;
	enum ina_op op;
	size_t count;
	enum flavor flavor;
	int ranks;
	u64 seed;
	int precision; /* 0: by the type */
	bool fixed; /* in block fixed point */
	const char *hosts; /* a letter for each rank, from 'a' on; or NULL */
};

u64 scramble(u64 x);
u64 hash_bytes(const void *data, size_t bytes);
long double float_value(enum ina_type type, u64 bits);

u64 tensor_bits(const struct tensor *t, int rank, size_t i);
int tensor_word_bits(const struct tensor *t);
/* The type that native floats travel as. */
enum ina_type tensor_wire_type(const struct tensor *t);
size_t tensor_bytes(const struct tensor *t);
void tensor_fill(const struct tensor *t, int rank, void *values);
/* Whether each value is within the documented bound. Prints the first that is not. */
bool tensor_is_result(const struct tensor *t, const void *result);

#endif /* INA_SELFTESTS_VALUES_H */
