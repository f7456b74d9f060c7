// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * What must hold between the rounds. Every inad, however young, and each rank
 * of the steady job is held to what it had before the first round.
 */
#include <glob.h>
#include <unistd.h>

#include "probe.h"
#include "soak.h"

/* For sessions and the like, which take some seconds to be forgotten. */
#define HEAP_SLACK 2048
/*
 * Resident memory shows what is not on the heap. It rises until the sanitizer's
 * quarantine and free lists are full, so it is judged from half-time on.
 */
#define RESIDENT_SLACK_KIB 2048
#define RESIDENT_RESTS_MIN 10

struct usage {
	long heap, resident_kib, descriptors, mappings;
};

/* The inads, and then the steady job's ranks. */
static struct usage first[NODES + HOSTS], half[NODES + HOSTS],
	last[NODES + HOSTS];

#define eventually(why)                                             \
	do {                                                        \
		u64 deadline = now_ms() + PATIENCE_MS;              \
		for (const char *fault; (fault = (why));) {         \
			if (now_ms() > deadline)                    \
				fail("%s", fault);                  \
			usleep(50000);                              \
		}                                                   \
	} while (0)

static const char *count_differs(const struct node *node, u32 count)
{
	bool host = node < nodes + HOSTS;
	const char *list = host ? "flows" : "jobs";
	json_t *reply = ask(node, host ? "flows" : "switch");
	size_t found = json_array_size(json_object_get(reply, list));
	long slots = json_integer_value(json_object_get(reply, "slots_in_use"));

	json_decref(reply);
	if (found != count || (!count && slots))
		return text_of("%s has %zu %s, not %u, and %ld slots in use",
			       node->name, found, list, count, slots);
	return kernel_entries_differ(node, count);
}

static json_int_t counter_of(const struct node *host, const char *name)
{
	json_t *reply = ask(host, "flows");
	json_int_t value = 0;

	json_unpack(reply, "{s[{s{s{sI}}}]}", "flows", "info", "counters", name,
		    &value);
	json_decref(reply);
	return value;
}

static void expect_growth(const struct node *host, const char *counter)
{
	json_int_t before = counter_of(host, counter);

	eventually(
		counter_of(host, counter) > before ?
			NULL :
			text_of("the steady job's counter %s stands still on %s",
				counter, host->name));
}

static long count_files(const char *pattern)
{
	glob_t files = {};
	long count;

	glob(pattern, GLOB_NOSORT, NULL, &files);
	count = files.gl_pathc;
	globfree(&files);
	return count;
}

/* Only shared ones: the sanitizer makes private ones as it goes. */
static long count_mappings(pid_t pid)
{
	FILE *file = fopen(text_of("/proc/%d/maps", pid), "re");
	char line[1024], mode[8];
	long count = 0;

	while (file && fgets(line, sizeof(line), file))
		count += sscanf(line, "%*s %7s", mode) == 1 && mode[3] == 's';
	if (file)
		fclose(file);
	return count;
}

static struct usage measure(pid_t pid)
{
	return (struct usage){
		.heap = probe(pid, PROBE_HEAP),
		.resident_kib =
			number_in(text_of("/proc/%d/status", pid), "RssAnon:"),
		.descriptors = count_files(text_of("/proc/%d/fd/*", pid)),
		.mappings = count_mappings(pid),
	};
}

static const char *name_of(u32 i)
{
	return i < NODES ? text_of("inad on %s", nodes[i].name) :
			   text_of("rank %u of the steady job", i - NODES);
}

static pid_t process_of(u32 i)
{
	return i < NODES ? daemon_of(&nodes[i]) : steady.pid[i - NODES];
}

static const char *has_grown(u32 i, pid_t pid)
{
	const struct usage *was = &first[i], *is = &last[i];
	/* inad answers for up to 64 killed ranks, for a while. */
	long lingering = i < HOSTS ? ina_min(tally.harmed, 64) : 0;

	last[i] = measure(pid);
	if (is->heap <= was->heap + HEAP_SLACK &&
	    is->descriptors <= was->descriptors + lingering &&
	    is->mappings <= was->mappings)
		return NULL;
	return text_of(
		"%s has grown: heap %ld to %ld bytes, descriptors %ld to %ld, shared mappings %ld to %ld",
		name_of(i), was->heap, is->heap, was->descriptors,
		is->descriptors, was->mappings, is->mappings);
}

static void judge_usage(u32 i, u32 rest, u32 rests)
{
	bool lasts = i >= NODES || nodes[i].lasts;
	pid_t pid = process_of(i);

	if (!rest)
		first[i] = measure(pid);
	eventually(has_grown(i, pid));
	if (rest <= rests / 2)
		half[i] = last[i];
	if (lasts && rests >= RESIDENT_RESTS_MIN &&
	    last[i].resident_kib > half[i].resident_kib + RESIDENT_SLACK_KIB)
		fail("%s has grown: resident %ld to %ld KiB", name_of(i),
		     half[i].resident_kib, last[i].resident_kib);
}

static void expect_no_daemon_reports(void)
{
	for (u32 i = 0; i < NODES; i++)
		expect_no_report(text_of("%s/%s/inad.log", lab, nodes[i].name));
}

static void print_usage(const char *name, const struct usage *usage)
{
	printf("%s %ld B, %ld KiB, %ld; ", name, usage->heap,
	       usage->resident_kib, usage->descriptors);
}

void census_at_rest(u32 rest, u32 rests)
{
	for (u32 i = 0; i < NODES; i++)
		eventually(count_differs(&nodes[i], 1));
	for (u32 i = 0; i < HOSTS; i++) {
		expect_growth(&nodes[i], "merged");
		expect_growth(&nodes[i], "sent_xdp");
	}
	for (u32 i = 0; i < NODES + HOSTS; i++)
		judge_usage(i, rest, rests);
	expect_no_daemon_reports();
	if (!rest)
		printf("heap, resident memory and descriptors of those that last\n%4d s: ",
		       0);
	for (u32 i = 0; i < NODES; i++)
		if (nodes[i].lasts)
			print_usage(nodes[i].name, &last[i]);
	print_usage("rank", &last[NODES]);
	printf("%u jobs\n", tally.jobs);
}

void census_at_end(void)
{
	for (u32 i = 0; i < NODES; i++)
		eventually(count_differs(&nodes[i], 0));
	for (u32 i = HOSTS; i < NODES; i++)
		eventually(kernel_slots_differ(&nodes[i]));
	for (u32 i = 0; i < NODES; i++) {
		const char *name = nodes[i].name;

		kernel_note_process(daemon_of(&nodes[i]));
		ina("lab daemon %s stop", name);
		if (count_files(text_of("%s/bpf/%s/*", lab, name)))
			fail("inad on %s has left XDP pinned", name);
	}
	expect_no_daemon_reports();
	eventually(kernel_leftover());
}
