// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "netns.h"

#define OWN_LINK "/proc/thread-self/ns/net"
#define MARK_FORMAT "%s.netns"
#define TEXT_BYTES 64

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
