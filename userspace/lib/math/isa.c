// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Chooses an instruction set when the program is loaded, and calls its loops. */
#include <core/payload.h>

#include "convert.h"
#include "format.h"
#include "isa.h"

#ifdef INA_ISA_X86
#include <cpuid.h>
#endif

static const struct ina_isa *chosen = &ina_isa_portable;

int ina_isas(const struct ina_isa *isas[INA_ISAS_MAX])
{
	int count = 0;

	isas[count++] = &ina_isa_portable;
#if defined(INA_ISA_X86)
	unsigned int eax, ebx, ecx, edx;

	__builtin_cpu_init();
	if (!__builtin_cpu_supports("avx2"))
		return count;
	__cpuid(1, eax, ebx, ecx, edx);
	if (!(ecx & bit_F16C))
		return count;
	isas[count++] = &ina_isa_avx2;
	/*
	 * VBMI2 is not used. It marks Ice Lake, Zen 4 and later; earlier
	 * processors lower their clock for 512-bit arithmetic.
	 */
	if (__builtin_cpu_supports("avx512bw") &&
	    __builtin_cpu_supports("avx512dq") &&
	    __builtin_cpu_supports("avx512vl") &&
	    __builtin_cpu_supports("avx512vbmi2"))
		isas[count++] = &ina_isa_avx512;
#elif defined(INA_ISA_NEON)
	isas[count++] = &ina_isa_neon;
#endif
	return count;
}

__attribute__((constructor)) static void choose_isa(void)
{
	const struct ina_isa *isas[INA_ISAS_MAX];

	chosen = isas[ina_isas(isas) - 1];
}

void ina_floats_combine(void *to, const struct ina_float_group *group,
			size_t bytes)
{
	chosen->combine(to, group, bytes);
}

void ina_floats_convert(void *to, enum ina_type to_type, const void *from,
			enum ina_type from_type, size_t count)
{
	/* The values of enum ina_float are numbers of fraction bits. */
	chosen->convert(to, ina_formats[to_type].fraction_bits, from,
			ina_formats[from_type].fraction_bits, count);
}

u32 ina_bytes_digest(const void *from, u32 len)
{
	return chosen->digest(from, len);
}

u32 ina_copy_digest(void *to, const void *from, u32 len)
{
	return chosen->copy_digest(to, from, len);
}
