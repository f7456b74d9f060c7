// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * state_dir holds link_MODE_IFINDEX, map_NAME, and two symbolic links whose text
 * says what the maps were made for: memories_layout for the map of the flows'
 * memories, and layout for all others. Other names there are not inad's.
 */
#include <bpf/bpf.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/magic.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "state.h"

char state_unpinned[INA_REASON_BYTES] = "XDP is not in use";
static int folder = -1;
static const char *const marks[] = {
	[STATE_OWN_MAPS] = "layout", [STATE_MEMORIES] = "memories_layout"
};

static int disable_pinning(int error, const char *reason)
{
	snprintf(state_unpinned, sizeof(state_unpinned), "state_dir %.64s: %s",
		 config.state_dir, reason);
	if (folder >= 0)
		close(folder);
	folder = -1;
	return error;
}

int state_open(bool create)
{
	bool made = create && !mkdir(config.state_dir, 0700);
	struct statfs system;
	struct stat status;

	folder = open(config.state_dir, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
	if (folder < 0)
		return disable_pinning(-errno, strerror(errno));
	if (fstatfs(folder, &system) || system.f_type != BPF_FS_MAGIC) {
		if (made)
			rmdir(config.state_dir);
		return disable_pinning(-ENOENT, "not on a bpffs");
	}
	/* A bpffs is usually world-writable, like /tmp, so check who owns the folder. */
	if (lstat(config.state_dir, &status) ||
	    (status.st_uid && status.st_uid != geteuid()))
		return disable_pinning(-EACCES, "it is another user's");
	if (fstat(folder, &status) || status.st_uid != geteuid() ||
	    status.st_mode & 0022)
		return disable_pinning(-EACCES, "other users can write there");
	if (flock(folder, LOCK_EX | LOCK_NB))
		return disable_pinning(-EBUSY, "another inad is using it");
	*state_unpinned = '\0';
	return 0;
}

const char *state_path(const char *format, ...)
{
	static char path[PATH_MAX + NAME_MAX + 1];
	va_list args;
	int used;

	if (folder < 0)
		return NULL;
	used = snprintf(path, sizeof(path), "%s/", config.state_dir);
	va_start(args, format);
	vsnprintf(path + used, sizeof(path) - used, format, args);
	va_end(args);
	return path;
}

void state_each(const char *prefix, void (*each)(const char *rest))
{
	struct dirent **list;
	int count;

	if (folder < 0)
		return;
	count = scandir(config.state_dir, &list, NULL, NULL);
	for (int i = 0; i < count; i++) {
		if (!strncmp(list[i]->d_name, prefix, strlen(prefix)))
			each(list[i]->d_name + strlen(prefix));
		free(list[i]);
	}
	if (count >= 0)
		free(list);
}

/* Detaches explicitly, since unpinning alone frees the interface only later. */
static void remove_link(const char *name)
{
	const char *path = state_path("link_%s", name);
	int link = bpf_obj_get(path);

	if (link >= 0) {
		bpf_link_detach(link);
		close(link);
	}
	unlink(path);
}

static void remove_own_map(const char *name)
{
	if (strcmp(name, "memories"))
		unlink(state_path("map_%s", name));
}

void state_remove_maps(enum state_part part)
{
	if (folder < 0)
		return;
	unlinkat(folder, marks[part], 0);
	if (part == STATE_MEMORIES)
		unlinkat(folder, "map_memories", 0);
	else
		state_each("map_", remove_own_map);
}

void state_clear(void)
{
	state_remove_maps(STATE_OWN_MAPS);
	state_remove_maps(STATE_MEMORIES);
	state_each("link_", remove_link);
}

bool state_adopt(enum state_part part, const char *layout)
{
	char found[NAME_MAX + 1] = "";

	if (folder < 0)
		return false;
	if (readlinkat(folder, marks[part], found, sizeof(found) - 1) > 0 &&
	    !strcmp(found, layout))
		return true;
	state_remove_maps(part);
	if (symlinkat(layout, folder, marks[part]))
		disable_pinning(-errno, strerror(errno));
	return false;
}
