// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The loops for AVX2. */
#include "isa_loops.h"

#ifdef INA_ISA_X86
#define INA_VECTOR_BYTES 32
#include "isa_vector.h"

const struct ina_isa ina_isa_avx2 = INA_VECTOR_ISA("AVX2");
#endif
