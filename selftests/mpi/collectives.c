// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * An MPI program that checks what the standard promises of the collectives that
 * the shim replaces, beyond a plain allreduce. The test counts what was carried.
 */
#include <dirent.h>
#include <err.h>
#include <mpi.h>
#include <signal.h>
#include <unistd.h>

#include <util/clock.h>

#define COUNT 70001 /* large enough for every call */
#define WORLD MPI_COMM_WORLD
#define CHECK(condition) \
	((condition) ? (void)0 : errx(1, "rank %d, line %d: not %s", rank, __LINE__, #condition))

static int rank, size;
static int a[2 * COUNT], b[COUNT];

static int *fill(int *values)
{
	for (int i = 0; i < COUNT; i++)
		values[i] = i + rank;
	return values;
}

static int is_sum(const int *values)
{
	for (int i = 0; i < COUNT; i++)
		if (values[i] != size * i + size * (size - 1) / 2)
			return 0;
	return 1;
}

static void begin_sum(int *values, MPI_Comm comm, MPI_Request *request)
{
	MPI_Iallreduce(MPI_IN_PLACE, fill(values), COUNT, MPI_INT, MPI_SUM,
		       comm, request);
}

/* Makes one attempt, in the given way, to complete either of two requests. */
static void complete(int way, MPI_Request *two)
{
	MPI_Request *one = &two[two[0] == MPI_REQUEST_NULL];
	MPI_Status statuses[2];
	int flag, index[2];

	if (way == 0)
		MPI_Wait(one, statuses);
	else if (way == 1)
		MPI_Test(one, &flag, MPI_STATUS_IGNORE);
	else if (way == 2)
		MPI_Waitall(2, two, statuses);
	else if (way == 3)
		MPI_Testall(2, two, &flag, statuses);
	else if (way == 4)
		MPI_Waitany(2, two, index, statuses);
	else if (way == 5)
		MPI_Testany(2, two, index, &flag, statuses);
	else if (way == 6)
		MPI_Waitsome(2, two, &flag, index, statuses);
	else if (way == 7)
		MPI_Testsome(2, two, &flag, index, statuses);
	else if (!MPI_Request_get_status(*one, &flag, statuses) && flag)
		MPI_Wait(one, statuses);
}

/*
 * Rank 1 begins only when it has all of a message that rank 0 sends after it has
 * begun. So the call must not block, and the wait must move that message on.
 */
static void every_way_to_wait(void)
{
	for (int way = 0; way < 9; way++) {
		MPI_Request two[2];

		if (rank == 1)
			MPI_Recv(b, COUNT, MPI_INT, 0, 0, WORLD,
				 MPI_STATUS_IGNORE);
		begin_sum(a, WORLD, &two[0]);
		MPI_Isend(b, COUNT, MPI_INT, rank ? MPI_PROC_NULL : 1, 0, WORLD,
			  &two[1]);
		while (two[0] != MPI_REQUEST_NULL || two[1] != MPI_REQUEST_NULL)
			complete(way, two);
		CHECK(is_sum(a));
	}
}

static void several_in_flight(void)
{
	MPI_Request first, second;
	int ranks = 1;

	begin_sum(a, WORLD, &first);
	begin_sum(b, WORLD, &second);
	MPI_Allreduce(MPI_IN_PLACE, &ranks, 1, MPI_INT, MPI_SUM, WORLD);
	MPI_Wait(&second, MPI_STATUS_IGNORE);
	MPI_Wait(&first, MPI_STATUS_IGNORE);
	CHECK(ranks == size && is_sum(a) && is_sum(b));
}

static void reductions(void)
{
	int last = size - 1;

	MPI_Reduce(fill(a), rank ? NULL : b, COUNT, MPI_INT, MPI_SUM, 0, WORLD);
	CHECK(rank || is_sum(b));
	fill(b);
	MPI_Reduce(rank == last ? MPI_IN_PLACE : a, b, COUNT, MPI_INT, MPI_SUM,
		   last, WORLD);
	CHECK(rank == last ? is_sum(b) : b[1] == 1 + rank);
	MPI_Reduce(a, b, COUNT, MPI_INT, MPI_MAX, 1, WORLD);
	CHECK(rank != 1 || b[COUNT - 1] == COUNT - 1 + last);
	MPI_Reduce(a, b, 1, MPI_INT, MPI_MAX, 0, WORLD);
	CHECK(rank || b[0] == last);
}

/* Odd ranks hold the values in every other int, by a type of their own. */
static void broadcasts(void)
{
	int stride = 1 + rank % 2;
	MPI_Datatype gaps;

	MPI_Type_vector(COUNT, 1, 2, MPI_INT, &gaps);
	MPI_Type_commit(&gaps);
	for (int root = 0; root < 3; root++) {
		for (int i = 0; i < 2 * COUNT; i++)
			a[i] = i % stride ? -1 : i / stride + rank;
		MPI_Bcast(a, rank % 2 ? 1 : COUNT, rank % 2 ? gaps : MPI_INT,
			  root, WORLD);
		for (int i = 0; i < stride * COUNT; i++)
			CHECK(a[i] == (i % stride ? -1 : i / stride + root));
	}
	MPI_Type_free(&gaps);
	MPI_Bcast(fill(a), sizeof(b) - 1, MPI_BYTE, 1, WORLD);
	CHECK(a[0] == 1 && a[COUNT - 2] == COUNT - 1);
	MPI_Bcast(fill(a), 1, MPI_INT, 2, WORLD);
	CHECK(a[0] == 2);
}

static void ignore(int signal)
{
}

/* Rank 1 is late, and sends rank 0 signals meanwhile. */
static void barrier_waits_through_signals(void)
{
	struct sigaction action = { .sa_handler = ignore };
	__u64 came, left;
	int pid = getpid();

	sigaction(SIGUSR2, &action, NULL);
	PMPI_Bcast(&pid, 1, MPI_INT, 0, WORLD);
	for (int i = 0; rank == 1 && i < 30; i++) {
		usleep(1000);
		kill(pid, SIGUSR2);
	}
	came = ina_now_ns();
	MPI_Barrier(WORLD);
	left = ina_now_ns();
	PMPI_Bcast(&came, 1, MPI_UINT64_T, 1, WORLD);
	CHECK(left >= came);
}

/* A communicator that has made so many bytes of calls has a job. */
static MPI_Comm with_a_job(void)
{
	static int large[1 << 18];
	MPI_Comm comm;

	MPI_Comm_dup(WORLD, &comm);
	MPI_Allreduce(MPI_IN_PLACE, large, 1 << 18, MPI_INT, MPI_SUM, comm);
	return comm;
}

static void small_calls_earn_a_job(void)
{
	MPI_Request request;
	MPI_Comm comm;

	MPI_Comm_dup(WORLD, &comm);
	for (int i = 0; i < 3; i++)
		MPI_Allreduce(fill(a), b, COUNT, MPI_INT, MPI_SUM, comm);
	for (int i = 0; i < 50; i++)
		MPI_Barrier(comm);
	/* This one may not wait for a job to be formed, but the barrier may. */
	begin_sum(a, comm, &request);
	MPI_Barrier(comm);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	CHECK(is_sum(a));
	/* A request may outlive its communicator. */
	begin_sum(a, comm, &request);
	MPI_Comm_free(&comm);
	MPI_Wait(&request, MPI_STATUS_IGNORE);
	CHECK(is_sum(a));
}

static int count_threads(void)
{
	DIR *dir = opendir("/proc/self/task");
	int count = 0;

	CHECK(dir);
	while (readdir(dir))
		count++;
	closedir(dir);
	return count;
}

static int sum_at_the_end(MPI_Comm comm, int key, void *value, void *unused)
{
	for (int i = 0; i < 4; i++)
		MPI_Allreduce(fill(a), b, COUNT, MPI_INT, MPI_SUM, comm);
	CHECK(is_sum(b));
	return MPI_SUCCESS;
}

static void delete_callback_leaves_no_job(void)
{
	int key, before = count_threads();
	MPI_Comm comm = with_a_job();

	CHECK(count_threads() > before);
	MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, sum_at_the_end, &key,
			       NULL);
	MPI_Comm_set_attr(comm, key, NULL);
	MPI_Comm_free(&comm);
	/* A thread that has been joined leaves /proc a little later. */
	for (int ms = 0; count_threads() > before; ms++)
		CHECK(ms < 20000 && !usleep(1000));
}

/* Ranks that differ in a count get an error from ina, where MPI might hang. */
static void errors_reach_the_program(void)
{
	MPI_Comm comm = with_a_job();
	MPI_Request request;

	MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
	MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
	MPI_Comm_set_errhandler(comm, MPI_ERRORS_RETURN);
	CHECK(MPI_Reduce(a, b, COUNT, MPI_INT, MPI_SUM, size, comm));
	MPI_Iallreduce(a, b, COUNT - rank, MPI_INT, MPI_SUM, comm, &request);
	CHECK(MPI_Wait(&request, MPI_STATUS_IGNORE));
	CHECK(MPI_Barrier(comm));
	MPI_Comm_free(&comm);
}

int main(int argc, char **argv)
{
	int level;

	MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
	MPI_Comm_rank(WORLD, &rank);
	MPI_Comm_size(WORLD, &size);
	every_way_to_wait();
	several_in_flight();
	reductions();
	broadcasts();
	barrier_waits_through_signals();
	delete_callback_leaves_no_job();
	small_calls_earn_a_job();
	errors_reach_the_program();
	return MPI_Finalize();
}
