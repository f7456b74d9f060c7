/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* A file on a FUSE file system whose server never answers a flush. */
#ifndef SELFTESTS_INAD_HUNG_FILE_H
#define SELFTESTS_INAD_HUNG_FILE_H

#include <sys/types.h>

/*
 * Mounts it on the file @path, in a mount namespace of the caller's own, and
 * opens it. Returns -1 where that cannot be. The end of @server ends all waits.
 */
int hung_file_open(const char *path, pid_t *server);

#endif /* SELFTESTS_INAD_HUNG_FILE_H */
