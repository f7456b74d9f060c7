// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/owner/explain.h>
#include <core/members/liveness.h>

#include "relayed.h"

/*
 * For the core's messages: the handshake of a job that has formed, with no
 * addresses.
 */
static const struct ina_handshake *no_addresses(void)
{
	static const struct ina_handshake hs = { .agreed = true };

	return &hs;
}

static void print_nothing(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	*text = '\0';
}

void ina_append_ranks(const struct ina_ranks *ranks, char *text)
{
	ina_explain_ranks(no_addresses(), ranks, print_nothing, text);
}

int ina_explain_relayed(const struct ina_fault *fault,
			char text[INA_ERROR_BYTES])
{
	*text = '\0';
	if (fault->cause == INA_CAUSE_MISMATCH) {
		ina_explain_mismatch(fault, text);
		return ina_fault_errno(fault);
	}
	ina_append_ranks(&fault->ranks, text);
	if (fault->cause == INA_CAUSE_CLOSED &&
	    fault->value == INA_CLOSED_BY_DEATH)
		ina_append(
			text,
			" ended without leaving the job; did it crash, or was it killed?");
	else if (fault->cause == INA_CAUSE_CLOSED &&
		 fault->value == INA_CLOSED_BY_REFUSAL)
		ina_append(
			text,
			" has closed ports; did it end along with its host's inad, or does a firewall reject them?");
	else if (ina_fault_is_path(fault))
		ina_explain_path(fault, text);
	else if (fault->cause == INA_CAUSE_SILENT)
		ina_explain_seconds(
			fault->value, "and its host sent nothing for",
			"is the host down or cut off? INA_HOST_TIMEOUT sets this time",
			text);
	else
		ina_explain_cause(no_addresses(), fault, "", text);
	return ina_fault_errno(fault);
}
