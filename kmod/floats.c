// SPDX-License-Identifier: GPL-2.0
/* Combines floats on the vector unit when that is usable, else with integers. */
#include <core/floats/combine_integer.h>

#include "floats_vector.h"

#if defined(INA_VECTOR_BYTES) && defined(CONFIG_X86_64)
#include <asm/cpufeature.h>
#include <asm/fpu/api.h>

static bool combine_on_vector_unit(void *to,
				   const struct ina_float_group *group,
				   size_t bytes)
{
	/* The kernel clears these features if it does not save AVX registers. */
	if (!boot_cpu_has(X86_FEATURE_AVX2) ||
	    !boot_cpu_has(X86_FEATURE_F16C) || !irq_fpu_usable())
		return false;
	kernel_fpu_begin();
	ina_floats_combine_vector(to, group, bytes);
	kernel_fpu_end();
	return true;
}
#elif defined(INA_VECTOR_BYTES) && !defined(INA_HAVE_NEON_STATE)
/* arm64, where kernel_neon_begin() takes no buffer for the registers. */
#include <asm/neon.h>
#include <asm/simd.h>

static bool combine_on_vector_unit(void *to,
				   const struct ina_float_group *group,
				   size_t bytes)
{
	if (!may_use_simd())
		return false;
	kernel_neon_begin();
	ina_floats_combine_vector(to, group, bytes);
	kernel_neon_end();
	return true;
}
#else
static bool combine_on_vector_unit(void *to,
				   const struct ina_float_group *group,
				   size_t bytes)
{
	return false;
}
#endif

void ina_floats_combine(void *to, const struct ina_float_group *group,
			size_t bytes)
{
	if (!combine_on_vector_unit(to, group, bytes))
		ina_soft_combine(to, group, bytes);
}
