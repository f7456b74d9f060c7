/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The instruction sets that this processor can run. isa.c uses the widest. */
#ifndef INA_LIB_MATH_ISA_H
#define INA_LIB_MATH_ISA_H

#include "isa_loops.h"

#define INA_ISAS_MAX 3

/**
 * ina_isas() - list the instruction sets that this processor can run
 * @isas: gets them, the portable one first and the widest last
 *
 * Return: how many there are.
 */
int ina_isas(const struct ina_isa *isas[INA_ISAS_MAX]);

#endif /* INA_LIB_MATH_ISA_H */
