/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The options that describe a host's inside. On bad input these exit. */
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

double path_read_budget(const char *text);
/* Reads the host into @source, and opens its meter. */
struct path_member path_open_member(struct path_source *source,
				    enum path_method method);

#endif /* INA_TOOLS_CLI_PATH_OPTIONS_H */
