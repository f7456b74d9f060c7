// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 *	rank barrier	joins, runs one barrier and leaves
 *	rank idle	the same, but stays
 */
#include <err.h>
#include <stdbool.h>
#include <string.h>
#include <unistd.h>

#include <ina/ina.h>

int main(int argc, char **argv)
{
	bool idle = argc == 2 && !strcmp(argv[1], "idle");
	struct ina_comm *comm = NULL;
	int err;

	if (argc != 2 || (!idle && strcmp(argv[1], "barrier")))
		errx(2, "usage: rank barrier|idle");
	err = ina_init(&comm) ?: ina_barrier(comm);
	if (err)
		warnx("%s: %s", strerrorname_np(-err), ina_last_error(comm));
	else if (idle)
		pause();
	ina_destroy(comm);
	return !!err;
}
