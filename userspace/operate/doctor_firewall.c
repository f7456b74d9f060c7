// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include "doctor.h"

static bool uses_ipv6(const struct doctor *doctor)
{
	json_t *status = doctor->status;
	json_t *peer = json_array_get(json_object_get(status, "endpoints"), 0);

	return strchr(text_at(peer ?: json_object_get(status, "parent"),
			      "address"),
		      ':');
}

/* Whether ina's packets are sure to meet the chain. */
static bool on_the_way(const struct doctor *doctor, const json_t *chain)
{
	const char *family = text_at(chain, "family");

	return strcmp(text_at(chain, "hook"), "forward") &&
	       (!strcmp(family, "inet") ||
		!strcmp(family, uses_ipv6(doctor) ? "ip6" : "ip"));
}

static bool matters(const struct doctor *doctor, const json_t *chain)
{
	return !strcmp(text_at(chain, "type"), "filter") &&
	       strcmp(text_at(chain, "family"), "arp") &&
	       (doctor->merging || strcmp(text_at(chain, "hook"), "forward"));
}

static void check_chain(struct doctor *doctor, json_t *ruleset,
			const json_t *chain)
{
	struct verdict verdict = nft_judge(ruleset, chain, doctor->first_port,
					   doctor->last_port);
	bool sure = verdict.fate == DROPS && on_the_way(doctor, chain);
	char culprit[48] = "the policy";

	if (verdict.fate == PASSES)
		return;
	if (verdict.rule)
		snprintf(culprit, sizeof(culprit), "the rule with handle %lld",
			 number_at(verdict.rule, "handle"));
	found(doctor, sure ? BROKEN : NOTE,
	      "%s of the nftables chain %s %s %s %s UDP port %u", culprit,
	      text_at(chain, "family"), text_at(chain, "table"),
	      verdict.rule ? text_at(verdict.rule, "chain") :
			     text_at(chain, "name"),
	      sure ? "drops" : "may drop", verdict.port);
	cure(doctor, "put \"udp dport %u-%u accept\" first in the chain %s",
	     doctor->first_port, doctor->last_port, text_at(chain, "name"));
}

static void check_ruleset(struct doctor *doctor, json_t *ruleset)
{
	size_t before = json_array_size(doctor->findings), i;
	json_t *object;

	json_array_foreach(ruleset, i, object)
		if (matters(doctor, json_object_get(object, "chain")))
			check_chain(doctor, ruleset,
				    json_object_get(object, "chain"));
	if (json_array_size(doctor->findings) == before)
		found(doctor, OK, "no nftables rule drops the UDP ports %u-%u",
		      doctor->first_port, doctor->last_port);
}

void check_firewall(struct doctor *doctor)
{
	int status = 1;
	char *text = program_output((char *[]){ "nft", "--json", "list",
						"ruleset", NULL },
				    STDOUT_FILENO, &status);
	json_t *document = text && !status ? json_loads(text, 0, NULL) : NULL;

	if (document) {
		check_ruleset(doctor, json_object_get(document, "nftables"));
	} else {
		found(doctor, NOTE, "the rules are unchecked: nft %s",
		      text ? "does not list them" : "cannot be run");
		cure(doctor, "run ina doctor as root, with nftables installed");
	}
	json_decref(document);
	free(text);
	if (!file_has("/proc/net/ip_tables_names", "filter") &&
	    !file_has("/proc/net/ip6_tables_names", "filter"))
		return;
	found(doctor, NOTE, "the rules of iptables-legacy are unchecked");
	cure(doctor,
	     "see that iptables-legacy-save lets the UDP ports %u-%u in",
	     doctor->first_port, doctor->last_port);
}
