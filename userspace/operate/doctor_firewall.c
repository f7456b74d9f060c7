// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include "doctor.h"

/* As nftables names it. NULL where inad has no peer to tell by. */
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

/* Whether ina's packets are sure to meet the chain. */
static bool on_the_way(const struct probe *probe, const json_t *chain)
{
	const char *family = text_at(chain, "family");

	return strcmp(text_at(chain, "hook"), "forward") &&
	       (!strcmp(family, "inet") ||
		!strcmp(family, probe->family ?: "ip"));
}

/* From the plain listing: nft 1.0.6 garbles a table's flags in JSON. */
static bool is_dormant(const json_t *chain)
{
	char *family = (char *)text_at(chain, "family");
	char *table = (char *)text_at(chain, "table");
	char *const argv[] = {
		"nft", "-t", "list", "table", family, table, NULL
	};
	int status;
	char *text = program_output(argv, STDOUT_FILENO, &status);
	bool dormant = text && strstr(text, "\n\tflags dormant");

	free(text);
	return dormant;
}

static bool matters(const struct doctor *doctor, const struct probe *probe,
		    const json_t *chain)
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

static void check_chain(struct doctor *doctor, json_t *ruleset,
			const json_t *chain, const struct probe *probe)
{
	struct verdict verdict = nft_judge(ruleset, chain, probe);
	bool sure = verdict.fate == DROPS && on_the_way(probe, chain);
	bool udp = probe->protocol == IPPROTO_UDP;
	char culprit[48] = "the policy";

	if (verdict.fate == PASSES || is_dormant(chain))
		return;
	if (verdict.rule)
		snprintf(culprit, sizeof(culprit), "the rule with handle %lld",
			 number_at(verdict.rule, "handle"));
	/* Jobs need no plan. */
	found(doctor, sure && udp ? BROKEN : NOTE,
	      "%s of the nftables chain %s %s %s %s %s port %u", culprit,
	      text_at(chain, "family"), text_at(chain, "table"),
	      verdict.rule ? text_at(verdict.rule, "chain") :
			     text_at(chain, "name"),
	      sure ? "drops" : "may drop", udp ? "UDP" : "TCP", verdict.port);
	if (udp)
		cure(doctor,
		     "put \"udp dport %u-%u accept\" first in the chain %s",
		     probe->first, probe->last, text_at(chain, "name"));
	else
		cure(doctor,
		     "for ina route apply to reach inad, put \"tcp dport %u accept\" first in the chain %s",
		     probe->first, text_at(chain, "name"));
}

/* Whether all chains let @probe by. */
static bool check_chains(struct doctor *doctor, json_t *ruleset,
			 const struct probe *probe)
{
	size_t before = json_array_size(doctor->findings), i;
	json_t *object;

	json_array_foreach(ruleset, i, object) {
		json_t *chain = json_object_get(object, "chain");

		if (matters(doctor, probe, chain))
			check_chain(doctor, ruleset, chain, probe);
	}
	return json_array_size(doctor->findings) == before;
}

static void check_ruleset(struct doctor *doctor, json_t *ruleset)
{
	u32 plans = doctor->first_port + INA_PORT_JOIN;
	struct probe udp = { IPPROTO_UDP, family_in_use(doctor),
			     doctor->first_port, doctor->last_port };
	struct probe tcp = { IPPROTO_TCP, udp.family, plans, plans };

	if (check_chains(doctor, ruleset, &udp))
		found(doctor, OK, "no nftables rule drops the UDP ports %u-%u",
		      udp.first, udp.last);
	if (doctor->status)
		check_chains(doctor, ruleset, &tcp);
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
