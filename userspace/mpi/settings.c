// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/text.h>
#include <pthread.h>
#include <stdint.h>
#include <stdlib.h>

#include "report.h"
#include "settings.h"

/*
 * With a lossy encoding, smaller float sums stay with MPI: they are norms and
 * convergence tests, which gain nothing by rounding.
 */
#define LOSSY_MIN_BYTES 4096

static struct shim_settings own, world;
static bool world_has_agreed;

static int read_settings(char *error)
{
	static const char *const modes[] = { [SHIM_ALWAYS] = "always",
					     [SHIM_AUTO] = "auto",
					     [SHIM_OFF] = "off",
					     NULL };
	static const char *const sums[] = { "ina", "mpi", NULL };
	const char *text = ina_getenv("INA_MPI_MIN_BYTES");
	u32 min_bytes = 0;

	own.mode = ina_choose("INA_MPI", ina_getenv("INA_MPI") ?: "auto", modes,
			      error);
	own.float_sums_by_mpi = ina_choose(
		"INA_MPI_FLOAT_SUMS", ina_getenv("INA_MPI_FLOAT_SUMS") ?: "ina",
		sums, error);
	if (own.mode < 0 || own.float_sums_by_mpi < 0 ||
	    (text && ina_parse_number("INA_MPI_MIN_BYTES", text, 0, UINT32_MAX,
				      &min_bytes, error)))
		return -EINVAL;
	own.min_bytes = min_bytes;
	own.required = !!ina_getenv("INA_REQUIRE");
	/* Not checked here: libina does that when the ranks join. */
	own.precision =
		(u16)strtol(ina_getenv("INA_PRECISION") ?: "", NULL, 10);
	own.minus_precision = -own.precision;
	if (own.mode == SHIM_AUTO && !text &&
	    (own.precision || !strcmp(ina_getenv("INA_FLOATS") ?: "", "fixed")))
		own.float_sum_min_bytes = LOSSY_MIN_BYTES;
	return 0;
}

static void read_own(void)
{
	char error[INA_ERROR_BYTES];

	if (!read_settings(error))
		return;
	fprintf(stderr, "ina: %s; all calls are left to MPI\n", error);
	own.mode = SHIM_OFF;
}

bool shim_world_has_agreed(void)
{
	return world_has_agreed;
}

/*
 * Ranks may differ, since mpirun passes a variable to other hosts only if it is
 * told to.
 */
int shim_agree_on_settings(MPI_Comm mpi, struct shim_settings *all)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int err;

	if (world_has_agreed) {
		*all = world;
		return MPI_SUCCESS;
	}
	pthread_once(&once, read_own);
	err = PMPI_Allreduce(&own, all, sizeof(own) / sizeof(long), MPI_LONG,
			     MPI_MAX, mpi);
	if (err)
		return err;
	if (all->precision != -all->minus_precision) {
		shim_log(
			mpi, true,
			"ranks differ in INA_PRECISION, so float sums are left to MPI");
		all->float_sums_by_mpi = true;
	}
	return MPI_SUCCESS;
}

int shim_agree_for_the_world(void)
{
	int err = shim_agree_on_settings(MPI_COMM_WORLD, &world);

	world_has_agreed = !err;
	return err;
}
