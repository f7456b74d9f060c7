// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include <tools/operate/report.h>

#include "iptables.h"

struct reader {
	const char *family, *tool, *table;
	json_t *ruleset;
	json_t *counts; /* of rules, by the name of each chain of the table */
};

/*
 * Splits the next word off *@line; blanks in quotes do not end it. "" at the
 * end.
 */
static char *next_word(char **line)
{
	char *word = *line + strspn(*line, " "), *end;
	bool quoted = false;

	for (end = word; *end && (quoted || *end != ' '); end++) {
		if (*end == '\\' && end[1])
			end++;
		else if (*end == '"')
			quoted = !quoted;
	}
	*line = end + !!*end;
	*end = '\0';
	return word;
}

static bool is_one_of(const char *word, const char *const *list)
{
	while (*list && strcmp(*list, word))
		list++;
	return *list;
}

static char *lower(char *word)
{
	for (char *c = word; *c; c++)
		*c = tolower((unsigned char)*c);
	return word;
}

/* Converts a list of names, numbers and ranges, such as "22,8000:8080". */
static json_t *read_set(char *list)
{
	json_t *set = json_array();

	while (list) {
		char *item = strsep(&list, ","), *end;
		json_int_t first = strtoll(item, &end, 10);

		if (end == item)
			json_array_append_new(set, text_or_null(lower(item)));
		else
			json_array_append_new(
				set, json_pack("{s[II]}", "range", first,
					       *end == ':' ? strtoll(end + 1,
								     NULL, 10) :
							     first));
	}
	return set;
}

static json_t *match(bool negated, json_t *left, json_t *right)
{
	return json_pack("{s{ss so so}}", "match", "op",
			 negated ? "!=" : "==", "left", left, "right", right);
}

static json_t *key_of(const char *kind, const char *key)
{
	return json_pack("{s{ss}}", kind, "key", key);
}

static json_t *port_field(const char *field)
{
	return json_pack("{s{ss ss}}", "payload", "protocol", "th", "field",
			 field);
}

/* Converts @option to an nft statement. NULL if it does not restrict the match. */
static json_t *read_option(const char *option, bool negated, char **line)
{
	/* These extensions test nothing by themselves; their options do. */
	static const char *const plain[] = { "udp",	  "tcp",   "multiport",
					     "conntrack", "state", "comment",
					     NULL };

	if (!strcmp(option, "--comment")) {
		next_word(line);
		return NULL;
	}
	if (!strcmp(option, "-m") && is_one_of(next_word(line), plain))
		return NULL;
	if (!strcmp(option, "-p"))
		return match(negated, key_of("meta", "l4proto"),
			     read_set(next_word(line)));
	if (!strcmp(option, "--dport") || !strcmp(option, "--dports"))
		return match(negated, port_field("dport"),
			     read_set(next_word(line)));
	if (!strcmp(option, "--sport") || !strcmp(option, "--sports"))
		return match(negated, port_field("sport"),
			     read_set(next_word(line)));
	if (!strcmp(option, "--ctstate") || !strcmp(option, "--state"))
		return match(negated, key_of("ct", "state"),
			     read_set(next_word(line)));
	if (!strcmp(option, "-i") || !strcmp(option, "-o"))
		return match(negated,
			     key_of("meta", option[1] == 'i' ? "iif" : "oif"),
			     text_or_null(next_word(line)));
	/* Any other option becomes an unknown extension, which may match. */
	return json_pack("{s{}}", "xt");
}

/* Returns NULL for a target such as LOG, which goes on to the next rule. */
static json_t *read_target(const struct reader *reader, char *name, bool jumps)
{
	static const char *const verdicts[] = { "ACCEPT", "DROP", "REJECT",
						"RETURN", NULL };

	if (is_one_of(name, verdicts))
		return json_pack("{sn}", lower(name));
	if (!json_object_get(reader->counts, name))
		return NULL;
	return json_pack("{s{ss}}", jumps ? "jump" : "goto", "target", name);
}

static void read_rule(struct reader *reader, char *line)
{
	const char *chain = next_word(&line), *word;
	json_int_t number = number_at(reader->counts, chain) + 1;
	json_t *statements = json_array();
	bool negated = false;

	while (*(word = next_word(&line))) {
		if (!strcmp(word, "-j") || !strcmp(word, "-g")) {
			json_array_append_new(statements,
					      read_target(reader,
							  next_word(&line),
							  word[1] == 'j'));
			break;
		}
		if (*word == '-')
			json_array_append_new(
				statements, read_option(word, negated, &line));
		negated = *word == '!';
	}
	put(reader->counts, chain, json_integer(number));
	json_array_append_new(reader->ruleset,
			      json_pack("{s{ss ss ss sI so}}", "rule", "family",
					reader->family, "table", reader->table,
					"chain", chain, "handle", number,
					"expr", statements));
}

/* Only a built-in chain has a policy, and its name is that of its hook. */
static void read_chain(struct reader *reader, char *line)
{
	char *name = next_word(&line), *policy = next_word(&line);
	json_t *chain = json_pack("{ss ss ss ss}", "family", reader->family,
				  "table", reader->table, "name", name, "tool",
				  reader->tool);

	put(reader->counts, name, json_integer(0));
	if (*policy != '-' && strcmp(reader->table, "nat"))
		json_object_update_new(
			chain, json_pack("{ss ss ss}", "type", "filter", "hook",
					 lower(name), "policy", lower(policy)));
	json_array_append_new(reader->ruleset,
			      json_pack("{so}", "chain", chain));
}

json_t *iptables_read(char *text, const char *family, const char *tool)
{
	struct reader reader = { family, tool, "", json_array(),
				 json_object() };

	while (text) {
		char *line = strsep(&text, "\n");

		if (*line == '*') {
			reader.table = line + 1;
			json_object_clear(reader.counts);
		} else if (*line == ':') {
			read_chain(&reader, line + 1);
		} else if (!strncmp(line, "-A ", 3)) {
			read_rule(&reader, line + 3);
		}
	}
	json_decref(reader.counts);
	return reader.ruleset;
}
