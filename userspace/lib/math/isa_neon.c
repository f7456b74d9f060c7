// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The loops for NEON. */
#include "isa_loops.h"

#ifdef INA_ISA_NEON
#define INA_VECTOR_BYTES 16
#include "isa_vector.h"

const struct ina_isa ina_isa_neon = INA_VECTOR_ISA("NEON");
#endif
