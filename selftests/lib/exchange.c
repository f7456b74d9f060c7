// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "exchange.h"

static struct {
	pthread_barrier_t barrier;
	int ranks;
	u8 all[RANKS_MOST * 1024];
} *table;

void prepare_exchange(int ranks)
{
	pthread_barrierattr_t shared;

	table = mmap(NULL, sizeof(*table), PROT_READ | PROT_WRITE,
		     MAP_SHARED | MAP_ANONYMOUS, -1, 0);
	CHECK(table != MAP_FAILED && describe_job("127.0.0.1", ranks));
	unsetenv("INA_ROOT");
	unsetenv("INA_KEY");
	unsetenv("INA_WORLD_SIZE");
	pthread_barrierattr_init(&shared);
	pthread_barrierattr_setpshared(&shared, PTHREAD_PROCESS_SHARED);
	pthread_barrier_init(&table->barrier, &shared, ranks);
	table->ranks = ranks;
}

void await_ranks(void)
{
	pthread_barrier_wait(&table->barrier);
}

static int exchange(void *rank, const void *mine, void *all, size_t bytes)
{
	CHECK(table->ranks * bytes <= sizeof(table->all));
	memcpy(table->all + (long)rank * bytes, mine, bytes);
	await_ranks();
	memcpy(all, table->all, table->ranks * bytes);
	await_ranks();
	return 0;
}

struct ina_options options_of(int rank)
{
	return (struct ina_options){ .rank = rank,
				     .size = table->ranks,
				     .exchange = exchange,
				     .exchange_arg = (void *)(long)rank };
}

struct ina_comm *join_with(int rank)
{
	struct ina_options options = options_of(rank);
	struct ina_comm *comm;

	CHECK_ERROR(NULL, ina_init_with(&comm, &options, sizeof(options)), 0,
		    "^$");
	return comm;
}

static bool become(int uid)
{
	int outer = geteuid(), fd;
	bool ok;

	if (unshare(CLONE_NEWUSER))
		return false;
	fd = open("/proc/self/uid_map", O_WRONLY);
	ok = dprintf(fd, "%d %d 1", uid, outer) > 0;
	close(fd);
	return ok;
}

static void try_to_become(int rank)
{
	_exit(!become(1000));
}

bool can_make_hosts(void)
{
	return rank_succeeds(start_rank(0, try_to_become));
}

void move_to_host(const char *layout, int rank)
{
	CHECK(become(1000 + layout[rank]));
}
