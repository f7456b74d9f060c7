// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <core/tunables.h>
#include <tools/operate/firewall/iptables.h>
#include <tools/operate/firewall/nft.h>
#include <tools/operate/report.h>
#include <tools/operate/system.h>
#include <util/child.h>
#include <util/macros.h>
#include <util/net/address.h>

#include "finding.h"
#include "firewall.h"

/*
 * The IP version in use, as nftables names it. NULL if inad has no endpoint or
 * parent.
 */
static const char *family_in_use(const struct doctor *doctor)
{
	json_t *status = doctor->status;
	json_t *peer = json_array_get(json_object_get(status, "endpoints"), 0);
	const char *address =
		text_at(peer ?: json_object_get(status, "parent"), "address");

	if (!*address)
		return NULL;
	return strchr(address, ':') ? "ip6" : "ip";
}

/* Whether ina's packets are certain to pass through the chain. */
static bool always_traversed(const struct nft_probe *probe, const json_t *chain)
{
	const char *family = text_at(chain, "family");

	return strcmp(text_at(chain, "hook"), "forward") &&
	       (!strcmp(family, "inet") ||
		!strcmp(family, probe->family ?: "ip"));
}

/* Reads the text listing, because nft 1.0.6 garbles a table's flags in JSON. */
static bool is_dormant(const json_t *chain)
{
	char *family = (char *)text_at(chain, "family");
	char *table = (char *)text_at(chain, "table");
	char *const argv[] = {
		"nft", "-t", "list", "table", family, table, NULL
	};
	int status;
	char *text =
		ina_child_output(argv, STDOUT_FILENO, PROGRAM_SECONDS, &status);
	bool dormant = text && strstr(text, "\n\tflags dormant");

	free(text);
	return dormant;
}

static bool may_filter(const struct doctor *doctor,
		       const struct nft_probe *probe, const json_t *chain)
{
	const char *hook = text_at(chain, "hook");

	if (strcmp(text_at(chain, "type"), "filter") ||
	    !strcmp(text_at(chain, "family"), "arp"))
		return false;
	if (probe->protocol == IPPROTO_TCP)
		return !strcmp(hook, "input") || !strcmp(hook, "prerouting") ||
		       !strcmp(hook, "ingress");
	return doctor->merging || strcmp(hook, "forward");
}

static void advise(struct doctor *doctor, const json_t *chain,
		   const struct nft_probe *probe)
{
	bool udp = probe->protocol == IPPROTO_UDP;
	const char *aim = udp ? "" : "for other machines' ina to reach inad, ";
	const char *tool = text_at(chain, "tool");
	char ports[16];

	snprintf(ports, sizeof(ports), "%u", probe->first);
	if (udp)
		snprintf(ports, sizeof(ports), "%u%c%u", probe->first,
			 *tool ? ':' : '-', probe->last);
	if (*tool)
		set_cure(doctor, "%s%s -t %s -I %s -p %s --dport %s -j ACCEPT",
			 aim, tool, text_at(chain, "table"),
			 text_at(chain, "name"), udp ? "udp" : "tcp", ports);
	else
		set_cure(doctor,
			 "%sput \"%s dport %s accept\" first in the chain %s",
			 aim, udp ? "udp" : "tcp", ports,
			 text_at(chain, "name"));
}

static void check_chain(struct doctor *doctor, json_t *ruleset,
			const json_t *chain, const struct nft_probe *probe)
{
	struct nft_verdict verdict = nft_evaluate(ruleset, chain, probe);
	bool sure = verdict.action == DROPS && always_traversed(probe, chain);
	bool udp = probe->protocol == IPPROTO_UDP;
	const char *tool = text_at(chain, "tool");
	char cause[48] = "the policy";

	if (verdict.action == PASSES || (!*tool && is_dormant(chain)))
		return;
	if (verdict.rule)
		snprintf(cause, sizeof(cause), "%s %lld",
			 *tool ? "rule" : "the rule with handle",
			 number_at(verdict.rule, "handle"));
	/*
	 * A blocked TCP port is only a note: it carries requests to inad, not
	 * jobs.
	 */
	add_finding(doctor, sure && udp ? BROKEN : NOTE,
		    "%s of the %s chain %s %s %s %s%s%s %s port %u", cause,
		    *tool ? tool : "nftables", text_at(chain, "family"),
		    text_at(chain, "table"),
		    verdict.rule ? text_at(verdict.rule, "chain") :
				   text_at(chain, "name"),
		    sure ? "" : "may ", verdict.rejects ? "reject" : "drop",
		    sure ? "s" : "", udp ? "UDP" : "TCP", verdict.port);
	advise(doctor, chain, probe);
	/* The other machines probably block the TCP port too. */
	doctor->skip_remote |= !udp;
}

/* Reports each chain that may drop @probe, and returns true if there is none. */
static bool check_chains(struct doctor *doctor, json_t *rulesets,
			 const struct nft_probe *probe)
{
	size_t before = json_array_size(doctor->findings), i, k;
	json_t *ruleset, *object;

	json_array_foreach(rulesets, i, ruleset) {
		json_array_foreach(ruleset, k, object) {
			json_t *chain = json_object_get(object, "chain");

			if (may_filter(doctor, probe, chain))
				check_chain(doctor, ruleset, chain, probe);
		}
	}
	return json_array_size(doctor->findings) == before;
}

static void check_rulesets(struct doctor *doctor, json_t *rulesets,
			   bool complete)
{
	u32 plans = doctor->first_port + INA_PORT_JOIN;
	struct nft_probe udp = { IPPROTO_UDP, family_in_use(doctor),
				 doctor->first_port, doctor->last_port };
	struct nft_probe tcp = { IPPROTO_TCP, udp.family, plans, plans };

	if (check_chains(doctor, rulesets, &udp) && complete)
		add_finding(doctor, OK,
			    "no firewall rule drops the UDP ports %u-%u",
			    udp.first, udp.last);
	if (doctor->status)
		check_chains(doctor, rulesets, &tcp);
}

/* The rules that the program @save prints, or NULL. */
static json_t *read_iptables(char *save, const char *family, const char *tool)
{
	int status = 1;
	char *text = ina_child_output((char *[]){ save, NULL }, STDOUT_FILENO,
				      PROGRAM_SECONDS, &status);
	json_t *ruleset = text && !status ? iptables_read(text, family, tool) :
					    NULL;

	free(text);
	return ruleset;
}

/* The object of @ruleset that is the same chain as @wanted, or NULL. */
static json_t *find_chain(json_t *ruleset, const json_t *wanted)
{
	static const char *const keys[] = { "family", "table", "name" };
	json_t *object;
	size_t i;

	json_array_foreach(ruleset, i, object) {
		json_t *chain = json_object_get(object, "chain");
		bool same = chain;

		for (u32 k = 0; k < ARRAY_SIZE(keys); k++)
			same &= !strcmp(text_at(chain, keys[k]),
					text_at(wanted, keys[k]));
		if (same)
			return object;
	}
	return NULL;
}

/*
 * iptables-nft keeps its rules in nftables, but only its own listing shows them
 * in full. Adds that listing, and removes the same chains from @nftables.
 */
static void add_iptables_nft(json_t *rulesets, json_t *nftables, bool v6)
{
	json_t *ruleset, *object;
	size_t i;

	if (nftables && json_array_size(nftables) < 2)
		return;
	ruleset = read_iptables(v6 ? "ip6tables-nft-save" : "iptables-nft-save",
				v6 ? "ip6" : "ip",
				v6 ? "ip6tables" : "iptables");
	json_array_foreach(ruleset, i, object)
		json_object_clear(
			find_chain(nftables, json_object_get(object, "chain")));
	json_array_append_new(rulesets, ruleset);
}

/* Returns false if there are rules that it cannot read. */
static bool add_iptables_legacy(struct doctor *doctor, json_t *rulesets,
				bool v6)
{
	const char *tool = v6 ? "ip6tables-legacy" : "iptables-legacy";
	json_t *ruleset;
	char text[32];

	/*
	 * Running iptables-legacy loads modules, so do it only if it has a
	 * table.
	 */
	if (!file_line(v6 ? "/proc/net/ip6_tables_names" :
			    "/proc/net/ip_tables_names",
		       text, sizeof(text)))
		return true;
	snprintf(text, sizeof(text), "%s-save", tool);
	ruleset = read_iptables(text, v6 ? "ip6" : "ip", tool);
	if (!json_array_append_new(rulesets, ruleset))
		return true;
	add_finding(doctor, NOTE, "the rules of %s are unchecked", tool);
	set_cure(doctor, "run ina doctor as root, with %s installed", text);
	return false;
}

void check_firewall(struct doctor *doctor)
{
	int status = 1;
	char *text = ina_child_output((char *[]){ "nft", "--json", "list",
						  "ruleset", NULL },
				      STDOUT_FILENO, PROGRAM_SECONDS, &status);
	json_t *document = text && !status ? json_loads(text, 0, NULL) : NULL;
	json_t *nftables = json_object_get(document, "nftables");
	json_t *rulesets = json_pack("[O*]", nftables);
	bool complete = nftables;

	if (!nftables) {
		add_finding(doctor, NOTE,
			    "the rules of nftables are unchecked: nft %s",
			    text ? "does not list them" : "cannot be run");
		set_cure(doctor,
			 "run ina doctor as root, with nftables installed");
	}
	for (int v6 = 0; v6 < 2; v6++) {
		add_iptables_nft(rulesets, nftables, v6);
		complete &= add_iptables_legacy(doctor, rulesets, v6);
	}
	check_rulesets(doctor, rulesets, complete);
	json_decref(rulesets);
	json_decref(document);
	free(text);
}
