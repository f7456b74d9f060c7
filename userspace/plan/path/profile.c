// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>
#include <unistd.h>

#include <plan/file.h>

#include "profile.h"

#define VERSION 1
#define SAVE_SECONDS 1

struct profile {
	struct path_meter meter;
	const struct path_host *host;
	struct path_meter *source;
	const char *path;
	json_t *document, *sets;
	double saved_at;
	bool changed;
};

static int by_text(const void *a, const void *b)
{
	return strcmp(a, b);
}

/* "gpu0>gpu1:write gpu1>gpu0:numa1", the same in whatever order the hops come. */
static char *key_of(const struct path_host *host, const struct path_hop *hops,
		    u32 count)
{
	char(*words)[3 * PATH_NAME_BYTES] = must_alloc(count, sizeof(*words));
	char *key = must_alloc(count + 1, sizeof(*words)), *end = key;
	char names[3][PATH_NAME_BYTES];

	for (u32 i = 0; i < count; i++)
		snprintf(words[i], sizeof(*words), "%s>%s:%s",
			 path_part_name(host, hops[i].from, names[0]),
			 path_part_name(host, hops[i].to, names[1]),
			 hops[i].kind == PATH_BOUNCE ?
				 path_part_name(host, hops[i].via, names[2]) :
				 path_hop_names[hops[i].kind]);
	qsort(words, count, sizeof(*words), by_text);
	for (u32 i = 0; i < count; i++)
		end = stpcpy(stpcpy(end, i ? " " : ""), words[i]);
	free(words);
	return key;
}

int path_profile_save(struct path_meter *meter, char error[PLAN_ERROR_BYTES])
{
	struct profile *profile = (struct profile *)meter;
	bool failed;
	char *draft;
	FILE *file;

	if (!profile->path || !profile->changed)
		return 0;
	draft = must_format("%s.%d~", profile->path, getpid());
	file = fopen(draft, "wxe");
	failed = !file ||
		 json_dumpf(profile->document, file,
			    JSON_INDENT(1) | JSON_REAL_PRECISION(6)) ||
		 fflush(file) || fsync(fileno(file));
	failed = (file && fclose(file)) || failed ||
		 rename(draft, profile->path);
	if (failed)
		plan_explain(error, 0, "cannot save %s: %m", profile->path);
	if (failed && file)
		unlink(draft);
	free(draft);
	profile->changed = failed;
	profile->saved_at = plan_seconds();
	return failed ? -EIO : 0;
}

static int measure(struct path_meter *meter, const struct path_hop *hops,
		   u32 count, double *gbps, char error[PLAN_ERROR_BYTES])
{
	struct profile *profile = (struct profile *)meter;
	char *key = key_of(profile->host, hops, count), rounded[32];
	const json_t *known = json_object_get(profile->sets, key);
	int err = known ? 0 : -ENODATA;

	*gbps = json_number_value(known);
	if (!known && profile->source)
		err = profile->source->measure(profile->source, hops, count,
					       gbps, error);
	if (!known && !err) {
		/*
		 * Round as in the file, so that a resumed search makes the same
		 * choices.
		 */
		snprintf(rounded, sizeof(rounded), "%.3g", *gbps);
		*gbps = strtod(rounded, NULL);
		json_object_set_new(profile->sets, key, json_real(*gbps));
		profile->changed = true;
		if (plan_seconds() - profile->saved_at >= SAVE_SECONDS)
			err = path_profile_save(meter, error);
	}
	free(key);
	return err;
}

static json_t *processor_here(void)
{
	hwloc_topology_t machine;
	const char *model = NULL;
	hwloc_obj_t package;
	json_t *text;

	if (hwloc_topology_init(&machine))
		abort();
	package = hwloc_topology_load(machine) ?
			  NULL :
			  hwloc_get_obj_by_type(machine, HWLOC_OBJ_PACKAGE, 0);
	if (package)
		model = hwloc_obj_get_info_by_name(package, "CPUModel");
	text = json_string(model) ?: json_string("unknown");
	hwloc_topology_destroy(machine);
	return text;
}

/* A link's rate is left out, since an idle GPU lowers it. */
static json_t *describe_hardware(const struct path_host *host)
{
	json_t *hardware = json_object();
	char names[2][PATH_NAME_BYTES];

	for (u32 i = 0; i < host->part_count; i++) {
		const struct path_part *part = &host->parts[i];

		if (part->kind == PATH_BRIDGE)
			continue;
		json_object_set_new(
			hardware, path_part_name(host, i, names[0]),
			part->depth ?
				json_sprintf("%s at %s, %u below %s",
					     *part->id ? part->id : "a device",
					     *part->bus ? part->bus : "no bus",
					     part->depth,
					     path_part_name(host, part->root,
							    names[1])) :
				json_string("present"));
	}
	return hardware;
}

static int compare(const char *path, const char *name, const json_t *then,
		   const json_t *now, char error[PLAN_ERROR_BYTES])
{
	if (json_equal(then, now))
		return 0;
	return plan_explain(
		error, -EINVAL,
		"%s was made on other hardware: %.40s is %.200s there, and %s here; name a new file",
		path, name, json_string_value(then) ?: "missing",
		json_string_value(now) ?: "missing");
}

/*
 * The processor is compared only when measuring: a profile that is only read
 * may come from another machine, together with that machine's topology.
 */
static int check_stored(const struct profile *profile, json_t *stored,
			char error[PLAN_ERROR_BYTES])
{
	json_t *here = json_object_get(profile->document, "hardware"), *there,
	       *sets, *value;
	const char *path = profile->path, *meter, *name;
	int err = plan_check_version(path, stored, VERSION, error);

	if (err)
		return err;
	if (json_unpack(stored, "{ss so so}", "meter", &meter, "hardware",
			&there, "sets", &sets) ||
	    !json_is_object(sets))
		return plan_explain(error, -EINVAL,
				    "%s is not a profile of ina path", path);
	if (strcmp(meter, "memory") && strcmp(meter, "cuda"))
		return plan_explain(
			error, -EINVAL,
			"%s: its meter is \"%.32s\", not memory or cuda", path,
			meter);
	json_object_foreach(here, name, value)
		err = err   ?:
			      compare(path, name, json_object_get(there, name),
				      value, error);
	json_object_foreach(there, name, value)
		err = err   ?:
			      compare(path, name, value,
				      json_object_get(here, name), error);
	json_object_foreach(sets, name, value)
		if (!err &&
		    (!json_is_number(value) || json_number_value(value) < 0))
			err = plan_explain(error, -EINVAL,
					   "%s: the set '%.200s' has no rate",
					   path, name);
	if (err || !profile->source)
		return err;
	if (strcmp(meter, profile->source->name))
		return plan_explain(
			error, -EINVAL,
			"%s was measured by %s, not %s; name a new file", path,
			meter, profile->source->name);
	return compare(path, "the processor",
		       json_object_get(stored, "processor"),
		       json_object_get(profile->document, "processor"), error);
}

static int load(struct profile *profile, char error[PLAN_ERROR_BYTES])
{
	json_t *stored;

	/* Saving now shows a wrong path before any long run. */
	if (profile->source && access(profile->path, F_OK) && errno == ENOENT) {
		profile->changed = true;
		return path_profile_save(&profile->meter, error);
	}
	stored = plan_read_json(profile->path, error);
	if (!stored || check_stored(profile, stored, error)) {
		json_decref(stored);
		return -EINVAL;
	}
	json_decref(profile->document);
	profile->document = stored;
	return 0;
}

static void close_profile(struct path_meter *meter)
{
	struct profile *profile = (struct profile *)meter;

	if (profile->source)
		profile->source->close(profile->source);
	json_decref(profile->document);
	free(profile);
}

struct path_meter *path_profile_open(const struct path_host *host,
				     struct path_meter *source,
				     const char *path,
				     char error[PLAN_ERROR_BYTES])
{
	struct profile *profile = must_alloc(1, sizeof(*profile));

	*profile = (struct profile){
		{ NULL, measure, close_profile }, host, source, .path = path
	};
	profile->document = json_pack("{si ss so so s{}}", "version", VERSION,
				      "meter", source ? source->name : "",
				      "processor", processor_here(), "hardware",
				      describe_hardware(host), "sets");
	if (path && load(profile, error)) {
		close_profile(&profile->meter);
		return NULL;
	}
	profile->sets = json_object_get(profile->document, "sets");
	profile->meter.name =
		json_string_value(json_object_get(profile->document, "meter"));
	return &profile->meter;
}
