// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <stdint.h>
#include <strings.h>

#include <util/text.h>

#include "rules.h"

#define HEADING_WORDS 4

static struct rules requests;

static struct rule *find(struct rules *rules, const struct rule *like)
{
	struct rule *rule;

	for (rule = rules->rule; rule < rules->rule + rules->count; rule++)
		if (rule->scope == like->scope && rule->uid == like->uid &&
		    (rule->scope != RULE_JOB || rule->job == like->job))
			return rule;
	return NULL;
}

static struct rule *add(struct rules *rules, const struct rule *rule)
{
	if (rules->count == RULES_MAX)
		return NULL;
	rules->rule[rules->count] = *rule;
	return &rules->rule[rules->count++];
}

/* [jobs], [user NAME] or [user NAME job NUMBER] */
static int read_heading(struct rule *rule, const char *heading, char *error)
{
	char inside[256], word[HEADING_WORDS + 1][sizeof(inside)] = {};
	const char *list = inside;
	u32 words = 0;

	if (heading[strlen(heading) - 1] != ']')
		return -ENOENT;
	snprintf(inside, sizeof(inside), "%.*s", (int)strlen(heading) - 2,
		 heading + 1);
	while (words <= HEADING_WORDS &&
	       ina_next_item(&list, word[words], sizeof(*word)))
		words++;
	if (words == 1 && !strcasecmp(word[0], "jobs"))
		return 0;
	if (!strcasecmp(word[0], "job"))
		return ina_explain(
			error, -EINVAL,
			"any user can pick a job's number; write [user NAME job NUMBER]");
	if (strcasecmp(word[0], "user") ||
	    (words != 2 && (words != 4 || strcasecmp(word[2], "job"))))
		return -ENOENT;
	rule->scope = words == 2 ? RULE_USER : RULE_JOB;
	if (words == 4 && ina_parse_number("the job", word[3], 0, UINT32_MAX,
					   &rule->job, error))
		return -EINVAL;
	return tenancy_read_user(word[1], &rule->uid, error);
}

int rules_begin(struct rules *rules, const char *heading,
		char error[INA_ERROR_BYTES])
{
	struct rule rule = { .scope = RULE_ALL };
	int result = read_heading(&rule, heading, error);

	if (result)
		return result;
	if (find(rules, &rule))
		return ina_explain(error, -EINVAL, "%.64s is given twice",
				   heading);
	if (!add(rules, &rule))
		return ina_explain(error, -EINVAL,
				   "more than %d sections for users and jobs",
				   RULES_MAX);
	return 0;
}

int rules_request(u32 uid, u32 job, bool reset, const struct tenancy *tenancy)
{
	const struct rule like = { .scope = RULE_JOB, .uid = uid, .job = job };
	struct rule *rule = find(&requests, &like) ?: add(&requests, &like);

	if (!rule)
		return tenancy->given ? -ENOSPC : 0;
	if (reset)
		*rule = like;
	tenancy_overlay(&rule->tenancy, tenancy);
	if (!rule->tenancy.given)
		*rule = requests.rule[--requests.count];
	return 0;
}

static void apply(struct tenancy *tenancy, struct rules *rules,
		  enum rule_scope scope, u32 uid, u32 job)
{
	const struct rule like = { .scope = scope, .uid = uid, .job = job };
	const struct rule *rule = find(rules, &like);

	if (rule)
		tenancy_overlay(tenancy, &rule->tenancy);
}

void rules_apply(struct rules *rules, struct tenancy *tenancy, u32 uid, u32 job)
{
	apply(tenancy, rules, RULE_ALL, 0, 0);
	apply(tenancy, rules, RULE_USER, uid, 0);
	apply(tenancy, rules, RULE_JOB, uid, job);
	apply(tenancy, &requests, RULE_JOB, uid, job);
}
