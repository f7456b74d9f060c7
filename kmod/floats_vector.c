// SPDX-License-Identifier: GPL-2.0
/*
 * The module's only vector code. It has a file of its own because the compiler
 * may use vector registers anywhere in a function that is allowed them.
 */
#include "floats_vector.h"

#ifdef INA_VECTOR_BYTES
#include <core/floats/combine_vector.h>

void ina_floats_combine_vector(void *to, const struct ina_float_group *group,
			       size_t bytes)
{
	ina_vec_combine(to, group, bytes);
}
#endif
