// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The BPF objects of the soak's inads. Other labs' are none of its business. */
#include <bpf/bpf.h>
#include <errno.h>
#include <glob.h>
#include <pthread.h>
#include <stdlib.h>
#include <unistd.h>

#include <xdp/maps.h>

#include "soak.h"

static struct kind {
	const char *key; /* in fdinfo */
	int (*open)(u32 id);
	u32 *id, count;
} kinds[] = {
	{ .key = "map_id:", .open = bpf_map_get_fd_by_id },
	{ .key = "prog_id:", .open = bpf_prog_get_fd_by_id },
	{ .key = "link_id:", .open = bpf_link_get_fd_by_id },
};

static void note(struct kind *kind, u32 id)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	u32 i;

	pthread_mutex_lock(&lock);
	for (i = kind->count; i && kind->id[i - 1] != id; i--)
		;
	if (!i) {
		kind->id = reallocarray(kind->id, ++kind->count, sizeof(id));
		if (!kind->id)
			fail("out of memory");
		kind->id[kind->count - 1] = id;
	}
	pthread_mutex_unlock(&lock);
}

static int open_map(const struct node *node, const char *name)
{
	return bpf_obj_get(text_of("%s/bpf/%s/map_%s", lab, node->name, name));
}

/* Counts a table's entries, and with @of_maps notes them. -1 if there is none. */
static int walk(const struct node *node, const char *name, bool of_maps)
{
	int map = open_map(node, name), count = 0;
	struct ina_addr key, *last = NULL; /* the longest of keys */
	u32 id;

	if (map < 0)
		return -1;
	for (; !bpf_map_get_next_key(map, last, &key); last = &key, count++)
		if (of_maps && !bpf_map_lookup_elem(map, &key, &id))
			note(kinds, id);
	close(map);
	return count;
}

static bool is_host(const struct node *node)
{
	return node < nodes + HOSTS;
}

void kernel_note_maps(void)
{
	for (const struct node *node = nodes; node < nodes + NODES; node++)
		walk(node, is_host(node) ? "memories" : "ports", true);
}

void kernel_note_process(pid_t pid)
{
	glob_t files = {};

	glob(text_of("/proc/%d/fdinfo/*", pid), 0, NULL, &files);
	for (size_t i = 0; i < files.gl_pathc; i++) {
		for (u32 k = 0; k < ARRAY_SIZE(kinds); k++) {
			long id = number_in(files.gl_pathv[i], kinds[k].key);

			if (id > 0)
				note(&kinds[k], id);
		}
	}
	globfree(&files);
}

const char *kernel_entries_differ(const struct node *node, u32 count)
{
	static const char *const names[][2] = { { "jobs", "ports" },
						{ "flows", "memories" } };

	for (u32 i = 0; i < 2; i++) {
		const char *name = names[is_host(node)][i];
		int found = walk(node, name, i);

		if (found != (int)count)
			return text_of(
				"the map %s of %s has %d entries, not %u", name,
				node->name, found, count);
	}
	return NULL;
}

static void read_entry(const struct node *node, const char *name, u32 index,
		       void *value)
{
	int map = open_map(node, name);

	if (bpf_map_lookup_elem(map, &index, value))
		fail("cannot read the map %s of %s", name, node->name);
	close(map);
}

const char *kernel_slots_differ(const struct node *node)
{
	static struct ina_tenants tenants;
	struct ina_fast_slot fast;

	read_entry(node, "tenants", 0, &tenants);
	for (u32 i = 0; i < SLOTS; i++) {
		read_entry(node, "slots", i, &fast);
		if (fast.slot.lock)
			return text_of("slot %u of %s is locked", i,
				       node->name);
		if (fast.slot.hdr.type)
			tenants.of[fast.slot.tenant % INA_TENANTS_MAX].held--;
	}
	for (u32 i = 0; i < INA_TENANTS_MAX; i++)
		if (tenants.of[i].held)
			return text_of(
				"%s counts %d slots too many for tenant %u",
				node->name, tenants.of[i].held, i);
	return NULL;
}

const char *kernel_leftover(void)
{
	for (struct kind *kind = kinds; kind < kinds + ARRAY_SIZE(kinds);
	     kind++) {
		for (u32 i = 0; i < kind->count; i++) {
			int fd = kind->open(kind->id[i]);

			if (fd == -ENOENT)
				continue;
			close(fd);
			return text_of("%s %u is left", kind->key, kind->id[i]);
		}
	}
	return NULL;
}

u32 kernel_noted(void)
{
	u32 count = 0;

	for (u32 k = 0; k < ARRAY_SIZE(kinds); k++)
		count += kinds[k].count;
	return count;
}
