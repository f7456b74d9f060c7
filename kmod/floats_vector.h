/* SPDX-License-Identifier: GPL-2.0 */
/* Whether the module can add floats on a vector unit, and on which. */
#ifndef INA_KMOD_FLOATS_VECTOR_H
#define INA_KMOD_FLOATS_VECTOR_H

#include <core/floats/floats.h>

#if defined(__CHECKER__) || defined(CONFIG_UML)
/* sparse does not know vector types. */
#elif defined(CONFIG_X86_64)
#define INA_VECTOR_BYTES 32
#elif defined(CONFIG_ARM64) && defined(CONFIG_KERNEL_MODE_NEON)
#define INA_VECTOR_BYTES 16
#endif

/* ina_floats_combine() for a caller that has claimed the vector unit. */
void ina_floats_combine_vector(void *to, const struct ina_float_group *group,
			       size_t bytes);

#endif /* INA_KMOD_FLOATS_VECTOR_H */
