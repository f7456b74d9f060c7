/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The plugin, loaded as NCCL loads it. As there, the rest of a program sees the
 * newest interface, whichever version is behind it. A failure ends the program.
 */
#ifndef INA_SELFTESTS_NCCL_LOADER_H
#define INA_SELFTESTS_NCCL_LOADER_H

#include <nccl/abi.h>

extern struct nccl_net_v12 net;
extern struct nccl_coll_v12 coll;
/* The log goes to standard error. This is its last warning. */
extern char last_warning[1024];

/* Opens the library of this build, and returns the result of the network's init. */
int load_plugin(int version);
void *plugin_symbol(const char *kind, int version);
void nccl_logs(int level, unsigned long topics, const char *file, int line,
	       const char *format, ...) __attribute__((format(printf, 5, 6)));

#endif /* INA_SELFTESTS_NCCL_LOADER_H */
