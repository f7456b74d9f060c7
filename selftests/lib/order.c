// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <math.h>

#include "order.h"

#define MOST_RANKS 8

struct model {
	enum ina_type wire;
	bool overflowed;
};

long double float_round(enum ina_type type, long double value)
{
	const struct ina_format *f = &ina_formats[type];
	int unit;

	if (!isfinite(value) || !value)
		return value;
	unit = ilogbl(value) - f->fraction_bits;
	if (unit < ina_least_exponent(f))
		unit = ina_least_exponent(f);
	value = ldexpl(rintl(ldexpl(value, -unit)), unit);
	if (fabsl(value) >= ldexpl(1, ina_most_exponent(f)))
		return copysignl(INFINITY, value);
	return value;
}

/* Narrower types are added as float32. */
static double add_group(struct model *m, const double *member, int members,
			int divisor)
{
	/* Adding -0 changes no value. */
	double wide = -0.0;
	float narrow = -0.0f;
	bool finite = true;

	for (int i = 0; i < members; i++) {
		wide += member[i];
		narrow += (float)member[i];
		m->overflowed |= isfinite(member[i]) && finite &&
				 isinf(m->wire == INA_FLOAT64 ? wide : narrow);
		finite &= isfinite(member[i]);
	}
	if (m->wire == INA_FLOAT64)
		return wide / divisor;
	return float_round(m->wire, narrow / (float)divisor);
}

static int host_of(const struct tensor *t, int rank)
{
	return t->hosts ? t->hosts[rank] - 'a' : 0;
}

static int values_on(const struct tensor *t, int host, size_t i, double *values)
{
	int count = 0;

	for (int rank = 0; rank < t->ranks; rank++)
		if (host_of(t, rank) == host)
			values[count++] = float_round(
				tensor_wire_type(t),
				float_value(t->type, tensor_bits(t, rank, i)));
	return count;
}

/* The number of hosts, and whether all have as many ranks. */
static int count_hosts(const struct tensor *t, bool *even)
{
	int ranks[MOST_RANKS] = {}, hosts = 0;

	for (int rank = 0; rank < t->ranks; rank++)
		hosts += !ranks[host_of(t, rank)]++;
	*even = true;
	for (int host = 0; host < hosts; host++)
		*even &= ranks[host] == ranks[0];
	return hosts;
}

static double add_all(struct model *m, const struct tensor *t, size_t i)
{
	double values[MOST_RANKS] = {}, sums[MOST_RANKS] = {}, sum;
	bool mean = t->op == INA_AVG, even;
	int hosts = count_hosts(t, &even), power = 1;

	while (power < t->ranks)
		power *= 2;
	for (int host = 0; host < hosts; host++) {
		int count = values_on(t, host, i, values);

		sums[host] = add_group(m, values, count,
				       !mean ? 1 :
				       even  ? count :
					       power);
	}
	sum = add_group(m, sums, hosts, mean && even ? hosts : 1);
	if (!mean || even)
		return sum;
	m->overflowed |= isfinite(sum) &&
			 isinf(m->wire == INA_FLOAT64 ? sum * power :
							(float)sum * power);
	sum *= power;
	return add_group(m, &sum, 1, t->ranks);
}

bool tensor_is_ordered_sum(const struct tensor *t, const void *result)
{
	const struct ina_format *f = &ina_formats[t->type];

	if (!f->fraction_bits || t->fixed || t->op == INA_MIN ||
	    t->op == INA_MAX)
		return true;
	for (size_t i = 0; i < t->count; i++) {
		u64 nan = ina_infinity(f) | 1ULL << (f->fraction_bits - 1);
		struct model m = { .wire = tensor_wire_type(t) };
		double want = float_round(t->type, add_all(&m, t, i));
		u64 bits = ina_get(result, i, f->bytes);
		double got = float_value(t->type, bits);

		if (m.overflowed && t->op == INA_AVG)
			continue;
		if (isnan(want) ?
			    bits == nan :
			    got == want && !signbit(got) == !signbit(want))
			continue;
		fprintf(stderr,
			"# %s, op %d, flavor %d, precision %d, %d ranks: value %zu is %a (%#llx), not %a\n",
			f->name, t->op, t->flavor, t->precision, t->ranks, i,
			got, bits, want);
		return false;
	}
	return true;
}
