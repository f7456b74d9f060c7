// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <net/ethernet.h>
#include <sched.h>
#include <sys/param.h>

#include <util/must.h>

#include "nftables.h"
#include "queue.h"
#include "tools/lab/process.h"

#define UNMARKED_BURST_PACKETS 16

/* Loads and frees @rules. @option and @needs are for the error message. */
static void add_rules(const struct lab *lab, char *rules, const char *option,
		      const char *needs)
{
	if (setns(lab->wire->netns, CLONE_NEWNET))
		err(1, "cannot enter the wire");
	if (!process_succeeds((char *[]){ "nft", rules, NULL }))
		errx(1,
		     "%s needs nft (package nftables) and a kernel with its %s",
		     option, needs);
	free(rules);
}

void nftables_add_loss(const struct lab *lab)
{
	char *rules = must_format(
		"add table bridge lab;"
		"add chain bridge lab loss { type filter hook forward priority 0; };"
		"add rule bridge lab loss numgen random mod %u <= %u counter drop",
		LAB_SHARE_ALL, lab->config->loss - 1);

	add_rules(lab, rules, "--loss", "bridge family and numgen");
}

/*
 * The limit counts packets that are at least half full, because a limit in bytes
 * would first let a whole second's worth through. A GSO batch arrives faster than
 * any rate, so the burst grows with the rate, as a shaper's does. The table is of
 * the netdev family, as not every kernel lets the bridge family write an IPv6
 * header.
 */
void nftables_add_marking(const struct lab *lab)
{
	const struct lab_config *config = lab->config;
	const char *ip = config->ipv6 ? "ip6" : "ip";
	unsigned long long packets =
		MAX(config->ecn_rate / 8 / (config->mtu + ETH_HLEN), 1);
	unsigned long long burst =
		MAX(UNMARKED_BURST_PACKETS, packets * LAB_BURST_US / 1000000);
	char *rules = must_format(
		"add table netdev lab; add chain netdev lab marking;"
		"add set netdev lab ports { type iface_index; flags dynamic; size 4096; };"
		"add rule netdev lab marking meta length >= %u"
		" add @ports { iif limit rate over %llu/second burst %llu packets }"
		" %s ecn != not-ect counter %s ecn set ce",
		config->mtu / 2, packets, burst, ip, ip);

	for_each_edge(edge, lab) {
		char *before = rules;

		rules = must_format(
			"%s; add chain netdev lab %s { type filter hook ingress"
			" devices = { \"%s-up\", \"%s-down\" } priority 0; jump marking; }",
			before, edge->name, edge->name, edge->name);
		free(before);
	}
	add_rules(lab, rules, "--ecn", "netdev family and limit");
}
