// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Collectives in flight, and threads. tsan_test.sh runs this too. */
#include <dirent.h>
#include <errno.h>
#include <kselftest_harness.h>
#include <pthread.h>
#include <semaphore.h>

#include "ranks.h"

#define COUNT 70001
#define IN_FLIGHT 12
#define OK(comm, call) CHECK_ERROR(comm, call, 0, "")

static struct ina_comm *comm;
static float values[IN_FLIGHT][COUNT];
static int ends, results[IN_FLIGHT];
static sem_t ended;
/* Rank 1 stays away until rank 0 opens it. */
static int gate[2];

static bool run_gated(void (*body)(int rank))
{
	CHECK(!pipe(gate) && !sem_init(&ended, 0, 0));
	return run_job(2, body);
}

static void pass_gate(int rank)
{
	char byte = 0;

	CHECK((rank ? read(gate[0], &byte, 1) : write(gate[1], &byte, 1)) == 1);
}

static void note_end(void *arg, int err)
{
	CHECK(arg == values[ends]);
	results[ends++] = err;
	sem_post(&ended);
}

/* Many messages, one word and one fragment in turn. */
static size_t count_of(int i)
{
	return i % 3 == 0 ? COUNT : i % 3 == 1 ? 1 : 300;
}

static void start_sum(int i, struct ina_request **request)
{
	struct ina_collective call = { .type = INA_FLOAT32,
				       .send = values[i],
				       .recv = values[i],
				       .count = count_of(i),
				       .priority = 255 - 20 * i,
				       .done = note_end,
				       .done_arg = values[i] };

	for (size_t j = 0; j < call.count; j++)
		values[i][j] = i + j + ina_rank(comm);
	OK(comm, ina_start(comm, &call, sizeof(call), request));
}

static void check_sum(int i)
{
	CHECK(!results[i]);
	for (size_t j = 0; j < count_of(i); j++)
		CHECK(values[i][j] == 2 * (i + j) + 1);
}

/* The /proc directory of the progress thread, if there is one. */
static bool find_progress_thread(char path[300])
{
	DIR *tasks = opendir("/proc/self/task");
	struct dirent *task;
	char name[32] = "";

	while (strcmp(name, "ina-progress\n") && (task = readdir(tasks))) {
		FILE *file;

		snprintf(path, 300, "/proc/self/task/%s/comm", task->d_name);
		file = fopen(path, "r");
		if (file) {
			CHECK(fgets(name, sizeof(name), file));
			fclose(file);
		}
	}
	closedir(tasks);
	*strrchr(path, '/') = '\0';
	return !strcmp(name, "ina-progress\n");
}

static bool is_asleep(const char *task)
{
	char path[320], state = 0;
	FILE *file;

	snprintf(path, sizeof(path), "%s/stat", task);
	file = fopen(path, "r");
	CHECK(file && fscanf(file, "%*s %*s %c", &state) == 1);
	fclose(file);
	return state == 'S';
}

static void overlap(int rank)
{
	struct ina_request *requests[IN_FLIGHT];
	char task[300];

	comm = join();
	OK(comm, ina_barrier(comm));
	CHECK(!find_progress_thread(task));
	if (rank)
		pass_gate(rank);
	/* Rank 0 has all in flight at once, and rank 1 one at a time. */
	for (int i = 0; i < IN_FLIGHT; i++) {
		start_sum(i, &requests[i]);
		if (rank)
			sem_wait(&ended);
	}
	if (!rank) {
		CHECK(ina_test(requests[0]) == 0);
		pass_gate(rank);
	}
	/* No call of libina drives them meanwhile. */
	for (int i = 0; !rank && i < IN_FLIGHT; i++)
		sem_wait(&ended);
	for (int i = IN_FLIGHT - 1; i >= 0; i--) {
		CHECK(i == IN_FLIGHT - 1 || ina_test(requests[i]) == 1);
		OK(comm, ina_wait(requests[i]));
		check_sum(i);
	}
	CHECK(find_progress_thread(task));
	while (!is_asleep(task))
		usleep(1000);
	ina_destroy(comm);
}

TEST(several_go_on_without_the_caller_and_end_in_order)
{
	EXPECT_TRUE(run_gated(overlap));
}

static void chain(void *arg, int err)
{
	CHECK_ERROR(comm, ina_barrier(comm), -EBUSY, "callback cannot wait");
	start_sum(0, NULL);
	start_sum(1, NULL);
}

static void start_from_callback(int rank)
{
	struct ina_collective first = { INA_BARRIER, .done = chain };

	comm = join();
	OK(comm, ina_run(comm, &first, sizeof(first)));
	/* A blocking call goes behind those in flight. */
	OK(comm, ina_barrier(comm));
	CHECK(ends == 2);
	check_sum(0);
	check_sum(1);
	ina_destroy(comm);
}

TEST(a_callback_may_start_collectives_but_not_wait)
{
	EXPECT_TRUE(run_gated(start_from_callback));
}

static void leave_after_callback(int rank)
{
	comm = join();
	start_sum(0, NULL);
	sem_wait(&ended);
	ina_destroy(comm);
	check_sum(0);
}

TEST(destroy_just_after_the_last_callback_aborts_nothing)
{
	EXPECT_TRUE(run_gated(leave_after_callback));
}

static void (*end_job)(struct ina_comm *comm);

static void *end_job_from_thread(void *unused)
{
	end_job(comm);
	return NULL;
}

static void give_up(int rank)
{
	struct ina_request *requests[3];
	pthread_t thread;

	comm = join();
	if (rank) {
		pass_gate(rank);
		CHECK_ERROR(comm, ina_barrier(comm), -ECONNABORTED, "rank 0");
		ina_destroy(comm);
		return;
	}
	for (int i = 0; i < 3; i++)
		start_sum(i, &requests[i]);
	CHECK(!pthread_create(&thread, NULL, end_job_from_thread, NULL));
	for (int i = 2; i >= 0; i--)
		CHECK(ina_wait(requests[i]) == -ECONNABORTED &&
		      results[i] == -ECONNABORTED);
	pass_gate(rank);
	pthread_join(thread, NULL);
	CHECK(ends == 3);
}

TEST(abort_or_destroy_ends_all_in_flight)
{
	end_job = ina_abort;
	EXPECT_TRUE(run_gated(give_up));
	end_job = ina_destroy;
	EXPECT_TRUE(run_gated(give_up));
}

static bool stop;

static void *meddle(void *number)
{
	char regex[32];
	struct ina_info info;

	snprintf(regex, sizeof(regex), "root is %ld;", (long)number);
	while (!__atomic_load_n(&stop, __ATOMIC_RELAXED)) {
		OK(comm, ina_get_info(comm, &info, sizeof(info)));
		OK(comm, ina_set_priority(comm, info.counters.sent % 256));
		OK(comm, ina_set_precision(comm, 32));
		CHECK_ERROR(comm, ina_broadcast(comm, regex, 1, (long)number),
			    -EINVAL, regex);
		usleep(200);
	}
	return NULL;
}

static void *use_group(void *group)
{
	struct tensor t = { INA_FLOAT32, INA_SUM, .count = 3000 };

	for (t.seed = 0; t.seed < 10; t.seed++)
		reduce_and_judge(group, t, 0, true);
	ina_destroy(group);
	return NULL;
}

static void *wait_for(void *request)
{
	CHECK(!ina_wait(request));
	return NULL;
}

static void share(int rank)
{
	pthread_t threads[3 + IN_FLIGHT];
	struct ina_request *request;
	struct ina_comm *group;

	comm = join();
	OK(comm, ina_split(comm, 0, -rank, &group));
	CHECK(!pthread_create(&threads[0], NULL, meddle, (void *)100));
	CHECK(!pthread_create(&threads[1], NULL, meddle, (void *)200));
	CHECK(!pthread_create(&threads[2], NULL, use_group, group));
	for (int i = 0; i < IN_FLIGHT; i++) {
		start_sum(i, &request);
		CHECK(!pthread_create(&threads[3 + i], NULL, wait_for,
				      request));
		for (int j = 0; j < i % 3; j++)
			OK(comm, ina_barrier(comm));
	}
	__atomic_store_n(&stop, true, __ATOMIC_RELAXED);
	for (size_t i = 0; i < ARRAY_SIZE(threads); i++)
		pthread_join(threads[i], NULL);
	for (int i = 0; i < IN_FLIGHT; i++)
		check_sum(i);
	ina_destroy(comm);
}

TEST(threads_share_a_communicator_and_each_has_its_own_errors)
{
	EXPECT_TRUE(run_gated(share));
	ASSERT_TRUE(describe_job("127.0.0.1", 2));
	unsetenv("INA_SHM");
	EXPECT_TRUE(run_ranks(2, share));
}

static struct ina_request *inherited;

static void be_child(int unused)
{
	struct ina_collective call = { .kind = INA_BARRIER };

	CHECK_ERROR(comm, ina_test(inherited), -EBADF, "fork");
	CHECK_ERROR(comm, ina_wait(inherited), -EBADF, "fork");
	CHECK(ina_start(comm, &call, sizeof(call), NULL) == -EBADF);
	ina_destroy(comm);
	/* The leak check would look for its parent's threads. */
	_exit(0);
}

static void fork_in_flight(int rank)
{
	comm = join();
	if (rank)
		pass_gate(rank);
	start_sum(0, &inherited);
	if (!rank) {
		CHECK(rank_succeeds(start_rank(0, be_child)));
		pass_gate(rank);
	}
	OK(comm, ina_wait(inherited));
	check_sum(0);
	ina_destroy(comm);
}

TEST(a_child_cannot_wait_for_a_request_and_harms_none)
{
	EXPECT_TRUE(run_gated(fork_in_flight));
}

static int poll_three_times(void *polls)
{
	return ++*(int *)polls < 3;
}

static void poll_and_stop(int rank)
{
	int value = rank + 1, polls = 0;
	struct ina_collective call = { .send = &value,
				       .recv = &value,
				       .count = 1 };
	struct ina_request *request;

	CHECK_ERROR(NULL,
		    ina_start_polling(NULL, &call, sizeof(call), NULL, NULL,
				      &request),
		    -EINVAL, "ina_start_polling: comm is NULL");
	comm = join();
	if (rank)
		pass_gate(rank);
	OK(comm, ina_start_polling(comm, &call, sizeof(call), poll_three_times,
				   &polls, &request));
	if (!rank) {
		CHECK(polls == 3 && !ina_test(request));
		pass_gate(rank);
	}
	OK(comm, ina_wait(request));
	CHECK(value == 3);
	ina_destroy(comm);
}

TEST(a_polled_collective_goes_on_after_the_caller_stops_polling)
{
	EXPECT_TRUE(run_gated(poll_and_stop));
}

TEST_HARNESS_MAIN
