// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Walks nftables' rules with the first packet of a flow, of which only the
 * protocol and ports are known. A rule that asks for more may or may not match.
 */
#include <stdint.h>
#include <string.h>

#include <tools/operate/report.h>
#include <util/net/address.h>

#include "nft.h"

#define DEPTH_MAX 16 /* the kernel's bound on jumps */
#define STEPS_MAX 1000000

enum match {
	NO,
	MAYBE,
	YES
};

struct walk {
	const struct nft_probe *probe;
	json_t *rules; /* of the table, by chain */
	json_t *sets; /* their elements, by name */
	u32 steps;
	bool maybe_accepted; /* an earlier rule may have accepted the packet */
	struct nft_verdict verdict;
};

static bool is(const char *text, const char *wanted)
{
	return text && !strcmp(text, wanted);
}

/*
 * Whether the value, range or set @right has @number, whose symbolic name is
 * @word.
 */
static bool contains(const struct walk *walk, const json_t *right, u32 number,
		     const char *word)
{
	json_t *range = json_object_get(right, "range"), *each;
	const char *text = json_string_value(right);
	size_t i;

	if (text && *text == '@')
		right = json_object_get(walk->sets, text + 1);
	else if (text)
		return is(text, word);
	if (json_is_integer(right))
		return json_integer_value(right) == number;
	if (range)
		return json_integer_value(json_array_get(range, 0)) <= number &&
		       json_integer_value(json_array_get(range, 1)) >= number;
	if (json_is_object(right))
		return contains(walk,
				json_object_get(right, "set")	       ?:
					json_object_get(right, "elem") ?:
					json_object_get(right, "val"),
				number, word);
	json_array_foreach(right, i, each)
		if (contains(walk, each, number, word))
			return true;
	return false;
}

static enum match compare(const struct walk *walk, const json_t *match,
			  u32 number, const char *word)
{
	const json_t *right = json_object_get(match, "right");
	const char *op = text_at(match, "op");
	bool equal = contains(walk, right, number, word);

	if (*op == '<' || *op == '>')
		equal = (op[1] && equal) ||
			(!equal &&
			 (*op == '<') == (number < json_integer_value(right)));
	return equal != is(op, "!=") ? YES : NO;
}

/* A match on a field of the IPv4 or IPv6 header implies that version of IP. */
static bool of_other_family(const struct walk *walk, const char *header)
{
	const char *family = walk->probe->family;

	return family && (is(header, "ip") || is(header, "ip6")) &&
	       !is(header, family);
}

/* Sets @named if the match tests the transport protocol or its ports. */
static enum match evaluate_match(const struct walk *walk, const json_t *match,
				 bool *named)
{
	const json_t *left = json_object_get(match, "left");
	const json_t *payload = json_object_get(left, "payload");
	const char *meta = text_at(json_object_get(left, "meta"), "key");
	const char *protocol = text_at(payload, "protocol");
	const char *field = text_at(payload, "field");
	bool udp = walk->probe->protocol == IPPROTO_UDP;
	const char *name = udp ? "udp" : "tcp";
	bool own = is(protocol, name) || is(protocol, "th");

	if (of_other_family(walk, protocol))
		return NO;
	if (is(meta, "l4proto") || is(field, "protocol") ||
	    is(field, "nexthdr")) {
		*named = true;
		return compare(walk, match, walk->probe->protocol, name);
	}
	*named |= own;
	/* ina's UDP source ports are in the same range; TCP's are unknown. */
	if (own && (is(field, "dport") || (udp && is(field, "sport"))))
		return compare(walk, match, walk->verdict.port, "");
	if (*protocol && !own && strncmp(protocol, "ip", 2) &&
	    !is(protocol, "ether") && !is(protocol, "vlan"))
		return NO;
	if (is(text_at(json_object_get(left, "ct"), "key"), "state"))
		return compare(walk, match, ~0U, "new");
	if ((!strncmp(meta, "iif", 3) || !strncmp(meta, "oif", 3)) &&
	    is(text_at(match, "right"), "lo"))
		return is(text_at(match, "op"), "!=") ? YES : NO;
	return MAYBE;
}

static bool has(const json_t *statement, const char *key)
{
	return json_object_get(statement, key);
}

/*
 * Whether @statement is a verdict map that may apply to the packet. The usual
 * one is keyed by connection state, and has no entry for "new".
 */
static bool may_decide(const struct walk *walk, const json_t *statement)
{
	const json_t *map = json_object_get(statement, "vmap");
	const json_t *ct = json_object_get(json_object_get(map, "key"), "ct");

	return map &&
	       (!is(text_at(ct, "key"), "state") ||
		contains(walk, json_object_get(map, "data"), ~0U, "new"));
}

enum step {
	NEXT_RULE,
	RETURN,
	DECIDED
};

static enum step walk_chain(struct walk *walk, const char *chain,
			    enum match reached, u32 depth);

static enum step drop(struct walk *walk, const json_t *rule, enum match match,
		      bool named, bool rejects)
{
	/*
	 * Ignore a drop that only may match and names no protocol or port: most
	 * rulesets block some addresses, and those are rarely our peers.
	 */
	if (match == MAYBE && !named)
		return NEXT_RULE;
	walk->verdict.action = match == YES && !walk->maybe_accepted ? DROPS :
								       MAY_DROP;
	walk->verdict.rule = rule;
	walk->verdict.rejects = rejects;
	return match == YES ? DECIDED : NEXT_RULE;
}

static enum step walk_rule(struct walk *walk, const json_t *rule,
			   enum match match, u32 depth)
{
	json_t *statement, *jump;
	bool named = false;
	enum step step;
	size_t i;

	json_array_foreach(json_object_get(rule, "expr"), i, statement) {
		json_t *test = json_object_get(statement, "match");
		/* An extension of iptables, of which nft gives only the name. */
		const char *xt =
			text_at(json_object_get(statement, "xt"), "name");
		bool rejects = has(statement, "reject") || is(xt, "REJECT");

		if (test)
			match = ina_min(match,
					evaluate_match(walk, test, &named));
		if ((has(statement, "xt") && !rejects && !is(xt, "comment")) ||
		    has(statement, "limit"))
			match = ina_min(match, MAYBE);
		if (match == NO)
			return NEXT_RULE;
		if (has(statement, "drop") || rejects)
			return drop(walk, rule, match, named, rejects);
		/* If a rule opens the ports to some peers, assume they are ours. */
		if (has(statement, "accept") && (match == YES || named))
			return DECIDED;
		if (has(statement, "return") && match == YES)
			return RETURN;
		walk->maybe_accepted |= has(statement, "accept") ||
					has(statement, "return") ||
					may_decide(walk, statement);
		jump = json_object_get(statement, "jump") ?:
			       json_object_get(statement, "goto");
		if (!jump)
			continue;
		step = walk_chain(walk, text_at(jump, "target"), match,
				  depth + 1);
		if (step != DECIDED && match == YES && has(statement, "goto"))
			return RETURN;
		return step;
	}
	return NEXT_RULE;
}

static enum step walk_chain(struct walk *walk, const char *chain,
			    enum match reached, u32 depth)
{
	enum step step = NEXT_RULE;
	json_t *rule;
	size_t i;

	json_array_foreach(json_object_get(walk->rules, chain), i, rule) {
		if (depth > DEPTH_MAX || ++walk->steps > STEPS_MAX) {
			walk->maybe_accepted = true;
			break;
		}
		step = walk_rule(walk, rule, reached, depth);
		if (step != NEXT_RULE)
			break;
	}
	return step == DECIDED ? DECIDED : NEXT_RULE;
}

static bool same_table(const json_t *a, const json_t *b)
{
	return is(text_at(a, "table"), text_at(b, "table")) &&
	       is(text_at(a, "family"), text_at(b, "family"));
}

static void index_table(struct walk *walk, json_t *ruleset, const json_t *chain)
{
	json_t *object;
	size_t i;

	json_array_foreach(ruleset, i, object) {
		json_t *rule = json_object_get(object, "rule");
		json_t *set = json_object_get(object, "set");
		const char *name = text_at(rule, "chain");

		if (same_table(set, chain))
			json_object_set(walk->sets, text_at(set, "name"),
					json_object_get(set, "elem"));
		if (!same_table(rule, chain))
			continue;
		if (!has(walk->rules, name))
			put(walk->rules, name, json_array());
		json_array_append(json_object_get(walk->rules, name), rule);
	}
}

/*
 * Marks each number in the rules, and the one after it. The verdict can change
 * from one port to the next only at those, so no others need be evaluated.
 */
static void mark_edges(json_t *value, bool edge[UINT16_MAX + 2])
{
	json_int_t number = json_integer_value(value);
	const char *key;
	json_t *each;
	size_t i;

	if (number > 0 && number <= UINT16_MAX)
		memset(&edge[number], true, 2);
	json_array_foreach(value, i, each)
		mark_edges(each, edge);
	json_object_foreach(value, key, each)
		if (!is(key, "handle"))
			mark_edges(each, edge);
}

struct nft_verdict nft_evaluate(json_t *ruleset, const json_t *chain,
				const struct nft_probe *probe)
{
	struct walk table = { .probe = probe,
			      .rules = json_object(),
			      .sets = json_object() };
	u32 first = probe->first, last = probe->last;
	bool edge[UINT16_MAX + 2] = {};
	struct nft_verdict worst = {};

	index_table(&table, ruleset, chain);
	mark_edges(table.rules, edge);
	mark_edges(table.sets, edge);
	for (u32 port = first; port <= last && worst.action != DROPS; port++) {
		struct walk walk = table;

		if (port != first && !edge[port])
			continue;
		walk.verdict.port = port;
		if (walk_chain(&walk, text_at(chain, "name"), YES, 0) !=
			    DECIDED &&
		    is(text_at(chain, "policy"), "drop"))
			drop(&walk, NULL, YES, false, false);
		if (walk.verdict.action > worst.action)
			worst = walk.verdict;
	}
	json_decref(table.rules);
	json_decref(table.sets);
	return worst;
}
