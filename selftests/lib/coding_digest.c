// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Codes awkward blocks at every exponent, on the vector unit and without it, and
 * prints a digest for each type and precision. Fails if the two differ. The
 * digests are the same on every processor.
 */
#include <fenv.h>
#include <lib/math/coding.h>

#include "values.h"

#define COUNT 67
#define EXIT_SKIP 4

struct trial {
	enum ina_type type;
	int word_bytes;
	int exponent;
	u64 seed;
};

/* Short words and long runs of zeros make ties, and values close to them. */
static u64 tricky_word(u64 seed, int bits, u32 divisor)
{
	u64 random = scramble(seed), dice = scramble(random);
	s64 digits = (s64)random >> (64 - bits + dice % bits);

	return ((u64)digits << (dice >> 8) % bits) *
		       (dice >> 63 ? divisor : 1) +
	       (dice >> 16) % 3 - 1;
}

/* Decodes words, adds a value of any bits, and codes all that again. */
static u64 run(const struct trial *t, const struct ina_vector_ops *vector)
{
	u64 dice = scramble(t->seed), words[COUNT] = {}, values[COUNT] = {};
	u32 ranks = 2 + (dice >> 8) % (dice % 2 ? 11 : 255);
	struct ina_coder coder =
		ina_coder(t->type, dice & 6 ? INA_AVG : INA_SUM, t->word_bytes,
			  (dice >> 16) % ranks, ranks, vector);
	const struct ina_format *f = &ina_formats[t->type];
	size_t first = (dice >> 24) % (INA_BLOCK_VALUES - COUNT);
	s16 exponent = t->exponent;
	u64 hash;

	for (int i = 0; i < COUNT; i++)
		ina_put(words, i, t->word_bytes,
			tricky_word(t->seed * COUNT + i, 8 * t->word_bytes,
				    coder.divisor));
	ina_decode(&coder, values, words, first, COUNT, &exponent);
	hash = hash_bytes(values, COUNT * f->bytes);
	if ((dice >> 32) % 4 == 0)
		ina_put(values, (dice >> 34) % COUNT, f->bytes,
			scramble(dice) | (dice >> 63) * ina_infinity(f));
	hash += ina_find_exponents(&coder, &exponent, values, COUNT);
	exponent += (dice >> 48) % 3;
	ina_encode(&coder, words, values, first, COUNT, &exponent);
	for (int i = 0; i < COUNT; i++)
		if (ina_magnitude(f, ina_get(values, i, f->bytes)) >=
		    ina_infinity(f))
			ina_put(words, i, t->word_bytes, 0);
	return scramble(hash + exponent) +
	       hash_bytes(words, COUNT * t->word_bytes);
}

static bool digest(struct trial t, const struct ina_vector_ops *vector)
{
	const struct ina_format *f = &ina_formats[t.type];
	int least = ina_least_exponent(f);
	int exponents = ina_most_exponent(f) - least + 1;
	u64 all = 0;

	for (t.seed = 0; t.seed < 8400; t.seed++) {
		u64 hash;

		t.exponent = least + t.seed % exponents;
		hash = run(&t, NULL);
		if (hash != run(&t, vector)) {
			printf("%s in %d bytes: the vector unit differs at seed %llu\n",
			       f->name, t.word_bytes, t.seed);
			return false;
		}
		all = scramble(all) + hash;
	}
	printf("%s in %d bytes: %016llx\n", f->name, t.word_bytes, all);
	return true;
}

int main(void)
{
	const struct ina_vector_ops *vector = ina_vector_ops();
	struct trial t = {};
	bool same = true;

	if (!vector)
		return EXIT_SKIP;
	/* The caller's mode must have no effect, and come back. */
	fesetround(FE_UPWARD);
	for (t.type = INA_FLOAT16; t.type <= INA_FLOAT64; t.type++)
		for (t.word_bytes = 2; t.word_bytes <= 8; t.word_bytes *= 2)
			same &= digest(t, vector);
	return !same || fegetround() != FE_UPWARD ||
	       fetestexcept(FE_ALL_EXCEPT);
}
