// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Passes on a rank's output in whole lines, so that ranks do not mix in one. */
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "internal.h"

#define READ_BYTES (16 << 10)
#define LINE_BYTES_MAX (16 << 20)

/* Whose line stands unfinished at the end of stdout, and of stderr. */
static const struct relay *unfinished[STDERR_FILENO + 1];

static bool write_all(int fd, const char *bytes, size_t size)
{
	while (size) {
		ssize_t done = write(fd, bytes, size);

		if (done >= 0) {
			bytes += done;
			size -= done;
		} else if (process_stop_signal()) {
			return false;
		} else if (errno == EAGAIN) {
			poll(&(struct pollfd){ fd, POLLOUT, 0 }, 1, -1);
		} else if (errno != EINTR) {
			return false;
		}
	}
	return true;
}

static bool pass_on(struct relay *relay, size_t size)
{
	const struct relay **last = &unfinished[relay->to];
	bool passed;

	if (!size)
		return true;
	if (*last && *last != relay)
		write_all(relay->to, "\n", 1);
	*last = relay->line[size - 1] == '\n' ? NULL : relay;
	passed = write_all(relay->to, relay->line, size);
	if (!passed && errno != EPIPE && !process_stop_signal())
		err(1, "cannot pass on the output");
	relay->used -= size;
	memmove(relay->line, relay->line + size, relay->used);
	return passed;
}

int relay_open(struct relay *relay, int to)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) || fcntl(ends[0], F_SETFL, O_NONBLOCK))
		err(1, "cannot make a pipe");
	*relay = (struct relay){ .from = ends[0], .to = to };
	return ends[1];
}

void relay_close(struct relay *relay)
{
	if (relay->from < 0)
		return;
	pass_on(relay, relay->used);
	close(relay->from);
	free(relay->line);
	*relay = (struct relay){ .from = -1 };
}

static void make_room(struct relay *relay)
{
	if (relay->size - relay->used >= READ_BYTES)
		return;
	relay->size = 2 * relay->used + READ_BYTES;
	relay->line = must(realloc(relay->line, relay->size));
}

bool relay_pump(struct relay *relay)
{
	char *fresh, *end;
	ssize_t size;

	if (relay->from < 0)
		return false;
	make_room(relay);
	fresh = relay->line + relay->used;
	size = read(relay->from, fresh, READ_BYTES);
	if (size < 0 && errno == EAGAIN)
		return false;
	if (size > 0) {
		relay->used += size;
		end = memrchr(fresh, '\n', size);
		if (!end && relay->used >= LINE_BYTES_MAX)
			end = fresh + size - 1;
		if (!end || pass_on(relay, end + 1 - relay->line))
			return true;
	}
	/* If the reader has gone, the rank learns it as from any pipe. */
	relay_close(relay);
	return false;
}
