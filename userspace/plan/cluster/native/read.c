// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Reading ina's own cluster file. */
#include <math.h>
#include <stdlib.h>

#include <plan/file.h>
#include <util/display.h>

#include "gpus.h"
#include "keys.h"
#include "read.h"

#define RATE_MAX 1e9
#define AMOUNT_MAX 1e12

struct native {
	struct cluster_reader *reader;
	json_t *seen; /* the nodes and links that this file has named */
	json_t *unknown; /* the keys that were not recognised */
};

static void set_number(struct cluster_node *node, const struct key *key,
		       size_t offset, double number)
{
	void *field = (char *)node + offset;

	if (key->kind == COUNT)
		*(u32 *)field = number;
	else
		*(double *)field = number;
}

static int read_number(struct native *file, const char *what, const char *name,
		       enum kind kind, const json_t *value, double *number)
{
	double most = kind == COUNT ? CLUSTER_GPUS_MAX :
		      kind == RATE  ? RATE_MAX :
				      AMOUNT_MAX;

	*number = json_number_value(value);
	if (!json_is_number(value) || *number < 0 || *number > most ||
	    (kind == COUNT && *number != floor(*number)))
		return reader_fail(file->reader,
				   "%s: %s must be a %snumber from 0 to %.0f",
				   what, name, kind == COUNT ? "whole " : "",
				   most);
	if (kind == RATE && !*number)
		return reader_fail(
			file->reader,
			"%s has a rate of zero in %s; give a rate above 0, or leave the key out",
			what, name);
	return 0;
}

static int read_key(struct native *file, struct cluster_node *node,
		    const struct key *key, const json_t *value)
{
	void *field = (char *)node + key->offset;
	double number;
	int err;

	if (key->kind == TEXT && json_is_string(value))
		return reader_set_text(file->reader, key->name, field,
				       json_string_value(value));
	if (key->kind == FLAG && json_is_boolean(value)) {
		*(bool *)field = json_is_true(value);
		return 0;
	}
	if (key->kind >= TEXT)
		return reader_fail(file->reader, "%s: %s must be %s",
				   node->name, key->name,
				   key->kind == TEXT ? "a string" :
						       "true or false");
	err = read_number(file, node->name, key->name, key->kind, value,
			  &number);
	if (err)
		return err;
	/* What an earlier source has in use stays in use. */
	if (key->free) {
		double used = number_at(node, key, key->offset) -
			      number_at(node, key, key->free);

		set_number(node, key, key->free,
			   isfinite(used) ? fmax(number - used, 0) : number);
	}
	set_number(node, key, key->offset, number);
	return 0;
}

static bool given(const json_t *value)
{
	return value && !json_is_null(value);
}

/*
 * Unknown keys are no error, since a later version may add keys. They are
 * reported, since they may be typing mistakes.
 */
static void note_unknown(struct native *file, json_t *object,
			 const char *const *known, const struct key *table,
			 bool is_switch)
{
	const char *name;
	json_t *value;

	json_object_foreach(object, name, value) {
		bool found = !strcmp(name, "comment");

		for (const char *const *k = known; *k; k++)
			found |= !strcmp(name, *k);
		for (const struct key *k = table; k && k->name; k++)
			found |= !strcmp(name, k->name) &&
				 (!is_switch || k->of_switches);
		if (!found)
			json_object_set_new(file->unknown, name, json_true());
	}
}

static bool first_time(struct native *file, char kind, u32 index)
{
	char key[16];

	snprintf(key, sizeof(key), "%c%u", kind, index);
	return !json_object_get(file->seen, key) &&
	       !json_object_set_new(file->seen, key, json_true());
}

static int read_node(struct native *file, const json_t *object,
		     const char *name, bool is_switch)
{
	struct cluster_node *node;
	u32 index;
	int err = reader_node(file->reader, name, is_switch, &index);

	if (err)
		return err;
	if (!first_time(file, 'n', index))
		return reader_fail(file->reader, "%s is listed twice", name);
	node = &file->reader->cluster->nodes[index];
	for (const struct key *key = native_keys; !err && key->name; key++) {
		const json_t *value = json_object_get(object, key->name);

		if (given(value) && (!is_switch || key->of_switches))
			err = read_key(file, node, key, value);
	}
	for (const struct key *key = native_keys; !err && key->name; key++)
		if (key->free && number_at(node, key, key->free) >
					 number_at(node, key, key->offset))
			err = reader_fail(file->reader,
					  "%s: free_%s is more than its %s",
					  name, key->name, key->name);
	return err || is_switch ? err :
				  native_read_gpus(file->reader, node, object);
}

static int read_nodes(struct native *file, json_t *object, size_t place,
		      bool is_switch)
{
	/* A switch has only the last two. */
	static const char *const known[] = { "gpu_types", "free_shares", "name",
					     "names", NULL };
	const char *name = json_string_value(json_object_get(object, "name"));
	const char *names = json_string_value(json_object_get(object, "names"));
	struct hostlist list;
	int err;

	if (!name == !names)
		return reader_fail(
			file->reader,
			"%s number %zu needs a \"name\", or else a host list in \"names\"",
			is_switch ? "switch" : "host", place);
	note_unknown(file, object, &known[is_switch ? 2 : 0], native_keys,
		     is_switch);
	if (name)
		return read_node(file, object, name, is_switch);
	err = reader_expand(file->reader, names, &list);
	for (u32 i = 0; !err && i < list.count; i++)
		err = read_node(file, object, list.names[i], is_switch);
	hostlist_free(&list);
	return err;
}

/* Links that one file repeats are parallel, and add up. */
static int read_rates(struct native *file, const json_t *object,
		      const char *what, u32 index, u32 first_end)
{
	struct cluster_link *link = &file->reader->cluster->links[index];
	const json_t *loads = json_object_get(object, "background_gbps");
	const json_t *rate = json_object_get(object, "gbps");
	bool again = !first_time(file, 'l', index);
	double gbps = INFINITY;
	int err = 0;

	if (given(rate))
		err = read_number(file, what, "gbps", RATE, rate, &gbps);
	if (again || given(rate))
		link->gbps = again ? link->gbps + gbps : gbps;
	for (u32 i = 0; !err && given(loads) && i < 2; i++) {
		double *load =
			&link->background_gbps[i ^ (link->ends[0] != first_end)];

		err = read_number(file, what, "background_gbps", AMOUNT,
				  json_array_size(loads) == 2 ?
					  json_array_get(loads, i) :
					  loads,
				  &gbps);
		*load = again ? *load + gbps : gbps;
	}
	if (!err && ((isfinite(link->gbps) && link->gbps > RATE_MAX) ||
		     fmax(link->background_gbps[0], link->background_gbps[1]) >
			     AMOUNT_MAX))
		return reader_fail(
			file->reader,
			"%s: its parallel links add up to more than %.0f Gbit/s",
			what, RATE_MAX);
	return err;
}

static int read_link(struct native *file, json_t *object, size_t place)
{
	static const char *const known[] = { "ends", "gbps", "background_gbps",
					     NULL };
	const char *names[2];
	u32 ends[2], link;
	char *what;
	int err = 0;

	if (json_unpack(object, "{s:[ss!]}", "ends", &names[0], &names[1]))
		return reader_fail(
			file->reader,
			"link number %zu needs two names in \"ends\"", place);
	note_unknown(file, object, known, NULL, false);
	what = must_format("the link between %s and %s", names[0], names[1]);
	for (u32 i = 0; !err && i < 2; i++) {
		ends[i] = cluster_find(file->reader->cluster, names[i]);
		if (ends[i] == CLUSTER_NONE)
			err = reader_fail(file->reader,
					  "%s: %s is an unknown host or switch",
					  what, names[i]);
	}
	err = err ?: reader_add_link(file->reader, ends[0], ends[1], &link);
	err = err ?: read_rates(file, object, what, link, ends[0]);
	free(what);
	return err;
}

static int read_lists(struct native *file, json_t *document)
{
	static const char *const lists[] = { "hosts", "switches", "links",
					     NULL };
	/* "jobs" is read by ina place defrag. */
	static const char *const known[] = { "version", "hosts", "switches",
					     "links",	"jobs",	 NULL };
	int err = 0;

	note_unknown(file, document, known, NULL, false);
	for (u32 l = 0; !err && lists[l]; l++) {
		json_t *list = json_object_get(document, lists[l]);

		if (given(list) && !json_is_array(list))
			return reader_fail(file->reader,
					   "\"%s\" must be a list", lists[l]);
		for (size_t i = 0; !err && i < json_array_size(list); i++) {
			json_t *item = json_array_get(list, i);

			err = lists[l + 1] ?
				      read_nodes(file, item, i + 1, l == 1) :
				      read_link(file, item, i + 1);
		}
	}
	return err;
}

int native_read(struct cluster_reader *reader, json_t *document)
{
	struct native file = { reader, json_object(), json_object() };
	int err = plan_check_version(reader->path, document, NATIVE_VERSION,
				     reader->error);
	const char *name;
	json_t *value;

	err = err ?: read_lists(&file, document);
	json_object_foreach(file.unknown, name, value)
		cluster_assume(
			reader->cluster,
			"the key \"%s\" is unknown there, and is ignored",
			ina_is_displayable(name) ? name : "?");
	json_decref(file.unknown);
	json_decref(file.seen);
	return err;
}
