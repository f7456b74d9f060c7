// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include <util/must.h>

#include "output.h"
#include "tools/lab/process.h"

#define READ_BYTES (16 << 10)
#define LINE_BYTES_MAX (16 << 20)

/* For stdout and stderr: the pipe whose last write there did not end its line. */
static const struct output_pipe *unfinished[STDERR_FILENO + 1];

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

/* Writes the first @size buffered bytes, on a new line if another rank's is open. */
static bool write_out(struct output_pipe *output, size_t size)
{
	const struct output_pipe **last = &unfinished[output->to];
	bool passed;

	if (!size)
		return true;
	if (*last && *last != output)
		write_all(output->to, "\n", 1);
	*last = output->line[size - 1] == '\n' ? NULL : output;
	passed = write_all(output->to, output->line, size);
	if (!passed && errno != EPIPE && !process_stop_signal())
		err(1, "cannot pass on the output");
	output->used -= size;
	memmove(output->line, output->line + size, output->used);
	return passed;
}

int output_pipe_open(struct output_pipe *output, int to)
{
	int ends[2];

	if (pipe2(ends, O_CLOEXEC) || fcntl(ends[0], F_SETFL, O_NONBLOCK))
		err(1, "cannot make a pipe");
	*output = (struct output_pipe){ .from = ends[0], .to = to };
	return ends[1];
}

void output_pipe_close(struct output_pipe *output)
{
	if (output->from < 0)
		return;
	write_out(output, output->used);
	close(output->from);
	free(output->line);
	*output = (struct output_pipe){ .from = -1 };
}

static void make_room(struct output_pipe *output)
{
	if (output->size - output->used >= READ_BYTES)
		return;
	output->size = 2 * output->used + READ_BYTES;
	output->line = must(realloc(output->line, output->size));
}

bool output_pipe_forward(struct output_pipe *output)
{
	char *fresh, *end;
	ssize_t size;

	if (output->from < 0)
		return false;
	make_room(output);
	fresh = output->line + output->used;
	size = read(output->from, fresh, READ_BYTES);
	if (size < 0 && errno == EAGAIN)
		return false;
	if (size > 0) {
		output->used += size;
		end = memrchr(fresh, '\n', size);
		if (!end && output->used >= LINE_BYTES_MAX)
			end = fresh + size - 1;
		if (!end || write_out(output, end + 1 - output->line))
			return true;
	}
	/* At end of file, or if the lab's reader is gone: the rank then gets EPIPE. */
	output_pipe_close(output);
	return false;
}
