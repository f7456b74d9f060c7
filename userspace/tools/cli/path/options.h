/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that describe a host's GPUs and PCIe topology. Bad input exits. */
#ifndef INA_TOOLS_CLI_PATH_OPTIONS_H
#define INA_TOOLS_CLI_PATH_OPTIONS_H

#include <plan/path/rings.h>

#define MODEL_SECONDS 8

enum path_method {
	METHOD_MODEL,
	METHOD_MEMORY,
	METHOD_CUDA,
	METHOD_UNCHOSEN
};

struct path_source {
	const char *topology, *gpus, *profile;
	struct path_host *host;
};

/**
 * path_read_budget() - parse --budget
 * @text: its value, in seconds
 */
double path_read_budget(const char *text);

/**
 * path_open_member() - read a host's topology, and open its source of rates
 * @source: names the files, and gets the host, which the caller frees
 * @method: the value of --measure
 */
struct path_member path_open_member(struct path_source *source,
				    enum path_method method);

#endif /* INA_TOOLS_CLI_PATH_OPTIONS_H */
