/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A fault as an errno and in words, the same from either owner. */
#ifndef INA_CORE_OWNER_EXPLAIN_H
#define INA_CORE_OWNER_EXPLAIN_H

#include "host.h"

#define INA_ADDR_TEXT 56 /* "[v6 address]:port" and its end */
#define INA_NAMED_MAX 4 /* ranks that are named with their address */
#define INA_LISTED_MAX 16

/* How the owner writes an address with its port. */
typedef void ina_addr_printer(const struct ina_addr *addr,
			      char text[INA_ADDR_TEXT]);

#define ina_append(text, ...)                                         \
	({                                                            \
		size_t used_ = strlen(text);                          \
		snprintf((text) + used_, INA_ERROR_BYTES - used_, __VA_ARGS__); \
	})

/**
 * ina_fault_errno() - the error that calls on a failed flow return
 * @fault: why it failed
 *
 * Return: a negative errno.
 */
int ina_fault_errno(const struct ina_fault *fault);

/**
 * ina_explain_ranks() - list ranks, the first few with their addresses
 * @hs: has the addresses
 * @ranks: those to list
 * @print: formats an address
 * @text: a string in a buffer of INA_ERROR_BYTES, which is appended to
 */
void ina_explain_ranks(const struct ina_handshake *hs,
		       const struct ina_ranks *ranks, ina_addr_printer *print,
		       char *text);

/**
 * ina_explain_mismatch() - say how two ranks' messages differ
 * @fault: of INA_CAUSE_MISMATCH
 * @text: a string in a buffer of INA_ERROR_BYTES, which is appended to
 */
void ina_explain_mismatch(const struct ina_fault *fault, char *text);

/**
 * ina_explain_seconds() - append " VERB 30 s; HINT"
 * @ms: the duration
 * @verb: what comes before it
 * @hint: what to check
 * @text: a string in a buffer of INA_ERROR_BYTES, which is appended to
 */
void ina_explain_seconds(u32 ms, const char *verb, const char *hint,
			 char *text);

/**
 * ina_explain_cause() - say what the ranks just listed did, and what to check
 * @hs: this rank's handshake
 * @fault: neither a mismatch nor a broken path
 * @root: rank 0's address as text
 * @text: a string in a buffer of INA_ERROR_BYTES, which is appended to
 */
void ina_explain_cause(const struct ina_handshake *hs,
		       const struct ina_fault *fault, const char *root,
		       char *text);

/**
 * ina_explain_path() - say what the path between the two ranks just listed drops
 * @fault: one for which ina_fault_is_path() holds
 * @text: a string in a buffer of INA_ERROR_BYTES, which is appended to
 */
void ina_explain_path(const struct ina_fault *fault, char *text);

/**
 * ina_host_explain() - describe a flow's fault in one sentence
 * @host: in INA_STATE_FAILED
 * @print: formats an address
 * @text: gets the sentence
 */
void ina_host_explain(const struct ina_host *host, ina_addr_printer *print,
		      char text[INA_ERROR_BYTES]);

#endif /* INA_CORE_OWNER_EXPLAIN_H */
