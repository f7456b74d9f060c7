/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Faults that libina finds itself. They name the job's ranks, with no addresses. */
#ifndef INA_LIB_RELAYED_H
#define INA_LIB_RELAYED_H

#include <core/types.h>

/* Adds to the INA_ERROR_BYTES at @text. */
void ina_append_ranks(const struct ina_ranks *ranks, char *text);
/* Returns the negative errno of @fault, whose cause is the one that was relayed. */
int ina_explain_relayed(const struct ina_fault *fault,
			char text[INA_ERROR_BYTES]);

#endif /* INA_LIB_RELAYED_H */
