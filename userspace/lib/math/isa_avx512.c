// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The loops for AVX-512. */
#include "isa_loops.h"

#ifdef INA_ISA_X86
#define INA_VECTOR_BYTES 64
#include "isa_vector.h"

const struct ina_isa ina_isa_avx512 = INA_VECTOR_ISA("AVX-512");
#endif
