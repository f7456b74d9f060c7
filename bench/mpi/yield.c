// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * MPICH over UCX has no setting like Open MPI's mpi_yield_when_idle, so with more
 * ranks than cores each message waits for a time slice. Linked into a program,
 * this makes MPICH yield whenever UCX has found nothing to do.
 */
#include <dlfcn.h>
#include <sched.h>

unsigned int ucp_worker_progress(void *worker);

unsigned int ucp_worker_progress(void *worker)
{
	static typeof(ucp_worker_progress) *_Atomic real;
	unsigned int events;

	if (!real)
		real = dlsym(RTLD_NEXT, "ucp_worker_progress");
	events = real(worker);
	if (!events)
		sched_yield();
	return events;
}
