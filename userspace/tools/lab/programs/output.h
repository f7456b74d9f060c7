/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Forwards a rank's output in whole lines, so that no line mixes two ranks. */
#ifndef INA_TOOLS_LAB_PROGRAMS_OUTPUT_H
#define INA_TOOLS_LAB_PROGRAMS_OUTPUT_H

#include <stdbool.h>
#include <stddef.h>

/* A rank's stdout or stderr. */
struct output_pipe {
	int from; /* the read end; -1 once closed */
	int to; /* the lab's STDOUT_FILENO or STDERR_FILENO */
	char *line; /* bytes that are read, and not yet written */
	size_t used, size;
};

/* Returns the descriptor for the rank to write to. */
int output_pipe_open(struct output_pipe *output, int to);
/* Reads once without blocking. Returns whether there may be more to read now. */
bool output_pipe_forward(struct output_pipe *output);
/* Writes an unfinished last line too. */
void output_pipe_close(struct output_pipe *output);

#endif /* INA_TOOLS_LAB_PROGRAMS_OUTPUT_H */
