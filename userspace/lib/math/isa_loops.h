/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The inner loops over floats and payloads. Each isa_NAME.c compiles them for
 * one instruction set.
 */
#ifndef INA_LIB_MATH_ISA_LOOPS_H
#define INA_LIB_MATH_ISA_LOOPS_H

#include <core/floats/format.h>

/* sparse does not know vector types. */
#if defined(__x86_64__) && !defined(__CHECKER__)
#define INA_ISA_X86
#elif defined(__AARCH64EL__) && !defined(__CHECKER__)
#define INA_ISA_NEON
#endif

/* One instruction set's loops. All sets give the same bits. */
struct ina_isa {
	const char *name;
	void (*combine)(void *to, const struct ina_float_group *group,
			size_t bytes);
	void (*convert)(void *to, enum ina_float to_format, const void *from,
			enum ina_float from_format, size_t count);
	u32 (*digest)(const void *from, u32 len);
	u32 (*copy_digest)(void *to, const void *from, u32 len);
};

extern const struct ina_isa ina_isa_portable, ina_isa_avx2, ina_isa_avx512,
	ina_isa_neon;

#endif /* INA_LIB_MATH_ISA_LOOPS_H */
