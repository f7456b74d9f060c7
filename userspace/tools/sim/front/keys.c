// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The keys of a scenario file. */
#include <ctype.h>
#include <limits.h>
#include <stdlib.h>

#include <control/rank/tune.h>

#include "keys.h"
#include "profile.h"

/* Without @read, the value goes to @offset in the section's object. */
struct key {
	const char *name;
	size_t offset;
	struct value_range range;
	int (*read)(struct reader *reader, char *value);
	bool repeats;
};

#define COUNT(least, most) { VALUE_COUNT, least, most }
#define TIME { VALUE_TIME, 0, STUDY_TIME_MAX }
#define RATE { VALUE_RATE, STUDY_GBPS_MIN, STUDY_GBPS_MAX }
#define KEY(key, type, member, ...) \
	{ key, offsetof(struct type, member), .range = __VA_ARGS__ }

const char *const scenario_sections[SECTIONS] = {
	[TOP] = "the top of the file",
	[NETWORK] = "[network]",
	[TUNE] = "[tune]",
	[JOB] = "[job NAME]",
	[BACKGROUND] = "[background]",
};

static const struct key *find_key(const struct key *keys, const char *name)
{
	for (; keys->name; keys++)
		if (!strcasecmp(name, keys->name))
			return keys;
	return NULL;
}

static int add_choice(struct reader *reader, const char *name)
{
	size_t used = strlen(reader->error);

	snprintf(reader->error + used, INA_ERROR_BYTES - used, " %s", name);
	return -EINVAL;
}

static int unknown_key(struct reader *reader, const char *name,
		       const char *place, const struct key *keys)
{
	bad(reader, "unknown key \"%.64s\"; %s takes", name, place);
	for (; keys->name; keys++)
		add_choice(reader, keys->name);
	return -EINVAL;
}

static int read_field(struct reader *reader, const struct key *key, char *value,
		      void *object)
{
	return value_read(key->name, ina_trim(value), &key->range,
			  (char *)object + key->offset, reader->error);
}

/* Cuts the last "name=value" off @text. Returns the name, or NULL. */
static char *cut_attribute(char *text, char **value)
{
	char *equals = strrchr(text, '='), *name;

	if (!equals)
		return NULL;
	*equals = '\0';
	*value = equals + 1;
	name = text + strlen(ina_trim(text));
	while (name > text && !isblank((u8)name[-1]))
		name--;
	if (name > text)
		name[-1] = '\0';
	return name;
}

/* Reads "FIRST name=value..."; FIRST is the value of the first of @keys. */
static int read_attributes(struct reader *reader, const char *what,
			   const struct key *keys, char *text, void *object)
{
	char *name, *value;
	u32 given = 0;

	while ((name = cut_attribute(text, &value))) {
		const struct key *key = find_key(keys + 1, name);

		if (name == text)
			return bad(reader, "a %s starts with its %s alone",
				   what, keys->name);
		if (!key)
			return unknown_key(reader, name, what, keys + 1);
		if (given & 1U << (key - keys))
			return bad(reader, "%s is given twice", key->name);
		given |= 1U << (key - keys);
		if (read_field(reader, key, value, object))
			return -EINVAL;
	}
	return read_field(reader, keys, text, object);
}

static int read_version(struct reader *reader, char *value)
{
	u32 version;

	if (!ina_parse_number("version", value, SCENARIO_VERSION,
			      SCENARIO_VERSION, &version, reader->error))
		return 0;
	return bad(reader, "version is \"%.64s\"; this ina reads version %d",
		   value, SCENARIO_VERSION);
}

static int read_seed(struct reader *reader, char *value)
{
	u32 seed;

	if (ina_parse_number("seed", value, 0, UINT_MAX, &seed, reader->error))
		return -EINVAL;
	reader->study->seed = seed;
	return 0;
}

static int read_policy(struct reader *reader, char *value)
{
	for (u32 i = 0; i < STUDY_POLICIES; i++) {
		if (!strcasecmp(value, study_policies[i].name)) {
			reader->study->policy = i;
			return 0;
		}
	}
	bad(reader, "policy is \"%.64s\"; give one of", value);
	for (u32 i = 0; i < STUDY_POLICIES; i++)
		add_choice(reader, study_policies[i].name);
	return -EINVAL;
}

static int read_words(struct reader *reader, char *value)
{
	reader->study->floats = !strcasecmp(value, "floats");
	if (reader->study->floats || !strcasecmp(value, "integers"))
		return 0;
	return bad(reader, "words is \"%.64s\"; give integers or floats",
		   value);
}

static int read_copies(struct reader *reader, char *value)
{
	return ina_parse_number("copies", value, 1, STUDY_JOBS_MAX,
				&reader->draft.copies, reader->error);
}

static int read_compute_scale(struct reader *reader, char *value)
{
	static const struct value_range range = { VALUE_SHARE, 0, 100 };

	return value_read("compute_scale", value, &range,
			  &reader->draft.compute_scale, reader->error);
}

static int read_priority(struct reader *reader, char *value)
{
	struct study_job *job = reader->object;

	if (!strcasecmp(value, "default"))
		job->priorities = STUDY_PRIORITY_DEFAULT;
	else if (!strcasecmp(value, "dsa"))
		job->priorities = STUDY_PRIORITY_DSA;
	else if (!ina_parse_number("priority", value, 1, 255, &job->priority,
				   reader->error))
		job->priorities = STUDY_PRIORITY_FIXED;
	else
		return add_choice(reader, "or one of default dsa");
	return 0;
}

static int refuse_mixture(struct reader *reader)
{
	if (scenario_key_line(reader, "layer") &&
	    scenario_key_line(reader, "profile"))
		return bad(reader, "give a job layers or a profile, not both");
	return 0;
}

static int read_layer(struct reader *reader, char *value)
{
	static const struct key keys[] = {
		KEY("size", study_layer, bytes,
		    { VALUE_SIZE, 0, STUDY_LAYER_BYTES_MAX }),
		KEY("forward", study_layer, forward, TIME),
		KEY("backward", study_layer, backward, TIME),
		{},
	};
	struct study_layer layer = {};

	if (refuse_mixture(reader) ||
	    read_attributes(reader, "layer", keys, value, &layer))
		return -EINVAL;
	if (!study_add_layer(reader->object, layer))
		return bad(reader, "more than %d layers", STUDY_LAYERS_MAX);
	return 0;
}

static int read_profile(struct reader *reader, char *value)
{
	const char *slash = strrchr(reader->path, '/');
	int folder = slash && *value != '/' ? slash + 1 - reader->path : 0;
	char path[PATH_MAX];

	if (refuse_mixture(reader))
		return -EINVAL;
	if (snprintf(path, sizeof(path), "%.*s%s", folder, reader->path,
		     value) >= PATH_MAX)
		return bad(reader, "the profile's path is too long");
	return profile_read(path, reader->object, reader->error);
}

static int read_straggler(struct reader *reader, char *value)
{
	static const struct key keys[] = {
		KEY("worker", study_straggler, worker,
		    COUNT(0, INA_RANKS_MAX - 1)),
		KEY("rate", study_straggler, rate, { VALUE_SHARE, 0.001, 1 }),
		KEY("delay", study_straggler, delay, TIME),
		{},
	};
	struct study_straggler straggler = { .rate = 1 };
	struct study_job *job = reader->object;

	if (!strchr(value, '='))
		return bad(
			reader,
			"say how the worker straggles, like \"straggler = 0 rate=10%% delay=1ms\"");
	if (read_attributes(reader, "straggler", keys, value, &straggler))
		return -EINVAL;
	for (u32 i = 0; i < job->stragglers; i++)
		if (job->straggler[i].worker == straggler.worker)
			return bad(reader, "worker %u was given on line %u",
				   straggler.worker,
				   reader->draft.straggler_line[i]);
	if (job->stragglers == STUDY_STRAGGLERS_MAX)
		return bad(reader, "more than %d stragglers in one job",
			   STUDY_STRAGGLERS_MAX);
	reader->draft.straggler_line[job->stragglers] = reader->line;
	job->straggler[job->stragglers++] = straggler;
	return 0;
}

/* Only remember the text: a host's number is known once all jobs have been read. */
static int read_from(struct reader *reader, char *value)
{
	reader->background[reader->study->backgrounds - 1].from =
		(struct mention){ value, reader->line };
	return 0;
}

static int read_to(struct reader *reader, char *value)
{
	reader->background[reader->study->backgrounds - 1].to =
		(struct mention){ value, reader->line };
	return 0;
}

static const struct key top_keys[] = {
	{ "version", .read = read_version },
	{ "policy", .read = read_policy },
	{ "words", .read = read_words },
	{ "seed", .read = read_seed },
	KEY("duration", study, duration, TIME),
	{},
};

static const struct key network_keys[] = {
	KEY("slots", study_network, slots, COUNT(1, INA_SLOTS_MAX)),
	KEY("rate", study_network, gbps, RATE),
	KEY("round_trip", study_network, round_trip,
	    { VALUE_TIME, 100, 1000 * INA_MS }),
	KEY("racks", study_network, racks, COUNT(1, STUDY_RACKS_MAX)),
	KEY("uplink_rate", study_network, uplink_gbps, RATE),
	KEY("one_armed", study_network, one_armed, COUNT(0, INA_ENDPOINTS_MAX)),
	KEY("one_armed_rate", study_network, one_armed_gbps, RATE),
	KEY("one_armed_share", study_network, one_armed_share,
	    { VALUE_SHARE, 0, 1 }),
	KEY("queue", study_network, queue, COUNT(1, STUDY_QUEUE_MAX)),
	KEY("ecn_queue", study_network, ecn_queue, COUNT(0, STUDY_QUEUE_MAX)),
	KEY("loss", study_network, loss, { VALUE_SHARE, 0, 0.5 }),
	KEY("mtu", study_network, mtu, COUNT(576, 9216)),
	{},
};

static const struct key job_keys[] = {
	KEY("workers", study_job, workers, COUNT(2, INA_RANKS_MAX)),
	KEY("reducers", study_job, reducers, COUNT(0, INA_RANKS_MAX - 2)),
	KEY("lanes", study_job, lanes, COUNT(1, STUDY_LANES_MAX)),
	{ "copies", .read = read_copies },
	{ "layer", .read = read_layer, .repeats = true },
	{ "profile", .read = read_profile },
	{ "compute_scale", .read = read_compute_scale },
	KEY("iterations", study_job, iterations,
	    COUNT(0, STUDY_ITERATIONS_MAX)),
	KEY("start", study_job, start, TIME),
	KEY("jitter", study_job, jitter, TIME),
	{ "straggler", .read = read_straggler, .repeats = true },
	{ "priority", .read = read_priority },
	KEY("priority_max", study_job, tenancy.priority_max, COUNT(0, 255)),
	KEY("weight", study_job, tenancy.weight, COUNT(1, STUDY_WEIGHT_MAX)),
	KEY("quota", study_job, tenancy.quota, COUNT(0, INA_SLOTS_MAX)),
	{},
};

static const struct key background_keys[] = {
	{ "from", .read = read_from },
	{ "to", .read = read_to },
	KEY("rate", study_background, gbps, RATE),
	KEY("start", study_background, start, TIME),
	KEY("stop", study_background, stop, TIME),
	{},
};

static const struct key *const section_keys[SECTIONS] = {
	[TOP] = top_keys,
	[NETWORK] = network_keys,
	[JOB] = job_keys,
	[BACKGROUND] = background_keys,
};

u32 scenario_key_line(const struct reader *reader, const char *name)
{
	for (u32 i = 0; i < SECTION_KEYS_MAX && reader->given[i].text; i++)
		if (!strcmp(name, reader->given[i].text))
			return reader->given[i].line;
	return 0;
}

static int note_key(struct reader *reader, char *name, bool repeats)
{
	u32 before = scenario_key_line(reader, name), i = 0;

	if (before && !repeats)
		return bad(reader, "%s was given on line %u", name, before);
	while (i < SECTION_KEYS_MAX - 1 && reader->given[i].text)
		i++;
	if (!before)
		reader->given[i] = (struct mention){ name, reader->line };
	return 0;
}

static int misplaced_key(struct reader *reader, const char *name)
{
	for (u32 i = 0; i < SECTIONS; i++)
		if (section_keys[i] && find_key(section_keys[i], name))
			return bad(reader, "%s belongs in %s", name,
				   scenario_sections[i]);
	return unknown_key(reader, name, scenario_sections[reader->section],
			   section_keys[reader->section]);
}

int scenario_read_key(struct reader *reader, char *name, char *value)
{
	const struct key *key;

	for (char *c = name; *c; c++)
		*c = tolower((u8)*c);
	if (reader->section == TUNE)
		return note_key(reader, name, false) ?:
			       ina_tune_set(reader->object, name, value,
					    reader->error);
	key = find_key(section_keys[reader->section], name);
	if (!key)
		return misplaced_key(reader, name);
	if (!*value)
		return bad(reader, "%s has no value", name);
	if (note_key(reader, name, key->repeats))
		return -EINVAL;
	if (key->read)
		return key->read(reader, value);
	return read_field(reader, key, value, reader->object);
}
