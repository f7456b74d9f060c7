/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * operate/firewall predicts what a firewall's rules would do with ina's
 * packets. A ruleset is the array that "nft --json list ruleset" prints. This
 * header evaluates one, and iptables.h converts iptables' rules to that form.
 * Neither runs a program or sends a packet.
 * May use: core, util.
 */
#ifndef INA_TOOLS_OPERATE_FIREWALL_NFT_H
#define INA_TOOLS_OPERATE_FIREWALL_NFT_H

#include <jansson.h>

#include <core/types.h>

/* The first packet of a flow, to any port from @first to @last. */
struct nft_probe {
	int protocol; /* IPPROTO_UDP or IPPROTO_TCP */
	const char *family; /* "ip", "ip6", or NULL if that is unknown */
	u32 first, last;
};

struct nft_verdict {
	enum {
		PASSES,
		MAY_DROP,
		DROPS
	} action;
	u32 port; /* the first with this action */
	const json_t *rule; /* the one that drops; NULL for the chain's policy */
	bool rejects; /* the rule also sends an error back */
};

/**
 * nft_evaluate() - run a packet through a base chain
 * @ruleset: has the chain's rules, and the chains and sets that they name
 * @chain: one of the objects of @ruleset
 * @probe: the packet
 *
 * Return: the worst verdict among the ports of @probe.
 */
struct nft_verdict nft_evaluate(json_t *ruleset, const json_t *chain,
				const struct nft_probe *probe);

#endif /* INA_TOOLS_OPERATE_FIREWALL_NFT_H */
