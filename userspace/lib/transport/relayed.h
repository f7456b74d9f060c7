/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Faults that libina finds itself. They name the job's ranks, with no addresses. */
#ifndef INA_LIB_TRANSPORT_RELAYED_H
#define INA_LIB_TRANSPORT_RELAYED_H

#include <core/types.h>

/**
 * ina_append_ranks() - append the names of ranks to a message
 * @ranks: the set
 * @text: a buffer of INA_ERROR_BYTES
 */
void ina_append_ranks(const struct ina_ranks *ranks, char *text);

/**
 * ina_explain_relayed() - put a relayed fault into words
 * @fault: its cause is the one that was relayed
 * @text: gets the message
 *
 * Return: the fault's negative errno.
 */
int ina_explain_relayed(const struct ina_fault *fault,
			char text[INA_ERROR_BYTES]);

#endif /* INA_LIB_TRANSPORT_RELAYED_H */
