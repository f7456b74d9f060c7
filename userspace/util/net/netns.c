// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "netns.h"

#define OWN_LINK "/proc/thread-self/ns/net"
#define MARK_FORMAT "%s.netns"
#define TEXT_BYTES 64

void ina_netns_id_read(struct ina_netns_id *id)
{
	int fd = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
	struct stat namespace;

	memset(id, 0, sizeof(*id));
	if (fd < 0)
		return;
	if (!stat(OWN_LINK, &namespace) &&
	    read(fd, id->boot_id, sizeof(id->boot_id)) > 0)
		id->inode = namespace.st_ino;
	close(fd);
}

bool ina_netns_id_equal(const struct ina_netns_id *a,
			const struct ina_netns_id *b)
{
	return a->inode && !memcmp(a, b, sizeof(*a));
}

static bool read_link(const char *path, char text[TEXT_BYTES])
{
	memset(text, 0, TEXT_BYTES);
	return readlink(path, text, TEXT_BYTES - 1) > 0;
}

int ina_netns_mark(const char *socket, bool here)
{
	char path[PATH_MAX], own[TEXT_BYTES];

	snprintf(path, sizeof(path), MARK_FORMAT, socket);
	unlink(path);
	if (!here)
		return 0;
	return read_link(OWN_LINK, own) ? symlink(own, path) : -1;
}

bool ina_netns_differs(const char *socket)
{
	char path[PATH_MAX], own[TEXT_BYTES], marked[TEXT_BYTES];

	snprintf(path, sizeof(path), MARK_FORMAT, socket);
	return read_link(path, marked) && read_link(OWN_LINK, own) &&
	       strcmp(own, marked);
}
