/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * What a firewall's rules would do with ina's packets. A ruleset is the array
 * that "nft --json list ruleset" prints; iptables' rules are put in that form.
 * This folder only reads text, and may use operate/internal.h.
 */
#ifndef INA_OPERATE_FIREWALL_H
#define INA_OPERATE_FIREWALL_H

#include <tools/operate/internal.h>

/* The first packet of a flow, to a port from @first to @last. */
struct probe {
	int protocol; /* IPPROTO_UDP or IPPROTO_TCP */
	const char *family; /* "ip", "ip6", or NULL if that is unknown */
	u32 first, last;
};

/* What the rules would do with it. */
struct verdict {
	enum {
		PASSES,
		MAY_DROP,
		DROPS
	} fate;
	u32 port;
	const json_t *rule; /* NULL: the chain's policy */
	bool rejects; /* the rule also tells the sender */
};

/* The worst fate of @probe's ports in @chain, one of the objects of @ruleset. */
struct verdict nft_judge(json_t *ruleset, const json_t *chain,
			 const struct probe *probe);

/**
 * iptables_read() - turn the output of iptables-save into a ruleset
 * @text: that output, which is cut up
 * @family: "ip" or "ip6"
 * @tool: the program that changes these rules; each chain gets it as "tool"
 *
 * Return: the ruleset, in which a rule's "handle" is its number in its chain.
 */
json_t *iptables_read(char *text, const char *family, const char *tool);

#endif /* INA_OPERATE_FIREWALL_H */
