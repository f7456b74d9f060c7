// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <stdlib.h>

#include "process.h"

#define PF_FORKNOEXEC 0x40

static FILE *open_file(pid_t pid, const char *name)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/%d/%s", pid, name);
	return fopen(path, "re");
}

bool ina_process_read(pid_t pid, struct ina_process *process)
{
	FILE *file = open_file(pid, "stat");
	struct ina_process found = {};
	char text[1024], *name, *end, state;
	unsigned int flags;

	*process = found;
	if (!file)
		return false;
	text[fread(text, 1, sizeof(text) - 1, file)] = '\0';
	fclose(file);
	/* The name may hold blanks and parentheses. */
	name = strchr(text, '(');
	end = strrchr(text, ')');
	if (!name || !end ||
	    sscanf(end,
		   ") %c %d %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %llu",
		   &state, &found.parent, &flags, &found.started) != 4)
		return false;
	snprintf(found.name, sizeof(found.name), "%.*s", (int)(end - name - 1),
		 name + 1);
	found.stopped = state == 'T';
	found.only_forked = flags & PF_FORKNOEXEC;
	*process = found;
	return true;
}

bool ina_process_has_variable(pid_t pid, const char *name)
{
	FILE *file = open_file(pid, "environ");
	size_t length = strlen(name), room = 0;
	char *entry = NULL;
	bool found = false;

	if (!file)
		return false;
	while (!found && getdelim(&entry, &room, '\0', file) > 0)
		found = !strncmp(entry, name, length) && entry[length] == '=';
	free(entry);
	fclose(file);
	return found;
}
