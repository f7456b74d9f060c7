// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <util/text.h>
#include <pthread.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>

#include "shim.h"

#define MIN_BYTES 4096

static struct shim_settings own;

static int read_settings(char *error)
{
	static const char *const modes[] = { [SHIM_ALWAYS] = "always",
					     [SHIM_AUTO] = "auto",
					     [SHIM_OFF] = "off",
					     NULL };
	static const char *const sums[] = { "ina", "mpi", NULL };
	const char *text = ina_getenv("INA_MPI_MIN_BYTES");
	u32 min_bytes;

	own.mode = ina_choose("INA_MPI", ina_getenv("INA_MPI") ?: "auto", modes,
			      error);
	own.float_sums_by_mpi = ina_choose(
		"INA_MPI_FLOAT_SUMS", ina_getenv("INA_MPI_FLOAT_SUMS") ?: "ina",
		sums, error);
	min_bytes = own.mode == SHIM_ALWAYS ? 0 : MIN_BYTES;
	if (own.mode < 0 || own.float_sums_by_mpi < 0 ||
	    (text && ina_parse_number("INA_MPI_MIN_BYTES", text, 0, UINT32_MAX,
				      &min_bytes, error)))
		return -EINVAL;
	own.min_bytes = min_bytes;
	own.required = !!ina_getenv("INA_REQUIRE");
	/* libina judges it when the ranks join. */
	own.precision =
		(u16)strtol(ina_getenv("INA_PRECISION") ?: "", NULL, 10);
	own.minus_precision = -own.precision;
	return 0;
}

static void read_own(void)
{
	char error[INA_ERROR_BYTES];

	if (!read_settings(error))
		return;
	fprintf(stderr, "ina: %s; MPI_Allreduce is left to MPI\n", error);
	own.mode = SHIM_OFF;
}

/* mpirun passes a variable to other hosts only if it is told to. */
int shim_agree_on_settings(struct shim_comm *comm)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	struct shim_settings *all = &comm->settings;
	int err;

	pthread_once(&once, read_own);
	err = PMPI_Allreduce(&own, all, sizeof(own) / sizeof(long), MPI_LONG,
			     MPI_MAX, comm->mpi);
	if (err || all->precision == -all->minus_precision)
		return err;
	shim_say(
		comm, true,
		"ranks differ in INA_PRECISION, so float sums are left to MPI");
	all->float_sums_by_mpi = true;
	return MPI_SUCCESS;
}

void shim_say(const struct shim_comm *comm, bool warning, const char *format,
	      ...)
{
	char text[2 * INA_ERROR_BYTES];
	va_list args;

	if (comm->rank ||
	    (!warning && strcmp(ina_getenv("INA_LOG") ?: "", "info")))
		return;
	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	fprintf(stderr, "ina: MPI_Allreduce on %d ranks: %s\n", comm->size,
		text);
}
