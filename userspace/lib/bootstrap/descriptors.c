// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <sys/eventfd.h>
#include <sys/resource.h>
#include <unistd.h>

#include "descriptors.h"
#include "util/text.h"

#define SHORTAGE "out of file descriptors"

static int explain(int err, char *error)
{
	struct rlimit limit = {};

	if (err == -ENFILE)
		return ina_explain(error, err,
				   SHORTAGE " on this host; raise fs.file-max");
	getrlimit(RLIMIT_NOFILE, &limit);
	return ina_explain(
		error, err,
		SHORTAGE
		": the process may have %llu open; raise that with ulimit -n, or destroy communicators that are not needed",
		(unsigned long long)limit.rlim_cur);
}

int ina_descriptors_check(u32 count, char error[INA_ERROR_BYTES])
{
	int fd, err;

	if (!count)
		return 0;
	fd = eventfd(0, EFD_CLOEXEC);
	if (fd < 0)
		return errno == EMFILE || errno == ENFILE ?
			       explain(-errno, error) :
			       0;
	err = ina_descriptors_check(count - 1, error);
	close(fd);
	return err;
}

int ina_descriptors_explain(int err, char error[INA_ERROR_BYTES])
{
	/*
	 * Keep a message that already names the shortage: it may be another
	 * rank's, with its limit.
	 */
	if ((err != -EMFILE && err != -ENFILE) || strstr(error, SHORTAGE))
		return err;
	return explain(err, error);
}
