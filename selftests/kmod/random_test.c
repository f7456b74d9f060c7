// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * Threads make random calls on the same sockets, in a namespace with only
 * loopback. Another user's job must not notice, and every flow must end.
 */
#include <kselftest_harness.h>
#include <sys/mman.h>

#include "random.h"

#define CALLERS 3
#define STEPS 300
#define LONG 3000

u32 random_number(struct caller *caller, u32 bound)
{
	if (!rarely(caller))
		return pick(caller, bound);
	if (pick(caller, 2))
		return (1ULL << pick(caller, 33)) - pick(caller, 2);
	return pick(caller, ~0U);
}

void random_fill(struct caller *caller, void *data, size_t size)
{
	for (size_t i = 0; i < size; i++)
		((u8 *)data)[i] = pick(caller, 256);
}

void random_damage(struct caller *caller, void *data, size_t size)
{
	if (size && rarely(caller))
		((u8 *)data)[pick(caller, size)] = pick(caller, 256);
}

static void step(struct caller *caller)
{
	u32 kind = pick(caller, 100);

	caller->job = pick(caller, RANDOM_JOBS);
	caller->fd = caller->arena->fd[caller->job][pick(caller, RANDOM_RANKS)];
	/* Many calls end a job, and few are of interest after that. */
	if (!pick(caller, 6) &&
	    events_of(caller->arena->fd[caller->job][0], 0, 0) & POLLHUP)
		random_job(caller);
	else if (kind < 12)
		random_netlink_call(caller);
	else if (kind < 14 && caller->arena->root)
		random_packet(caller);
	else
		random_socket_call(caller);
	caller->arena->calls++;
}

/* However the threads are scheduled, it ends only once it has got far. */
static void *call(void *arg)
{
	struct caller *caller = arg;
	struct arena *arena = caller->arena;

	for (u32 i = 0; i < rounds(STEPS) || !arena->results ||
			(arena->root && (!arena->changes || !arena->forgeries));
	     i++) {
		must(i < rounds(STEPS) + 100 * STEPS);
		step(caller);
	}
	return NULL;
}

static void caller_init(struct caller *caller, struct arena *arena, u32 index)
{
	caller->arena = arena;
	caller->random = seed_of(2 * index + arena->root);
	caller->buffer = mmap(NULL, BUFFER_BYTES + 4096, PROT_READ | PROT_WRITE,
			      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	must(!mprotect(caller->buffer + BUFFER_BYTES, 4096, PROT_NONE));
	caller->udp = udp_socket("::", 0);
	genl_open(&caller->genl);
}

FIXTURE(calls)
{
	struct ina_tunables saved;
};

FIXTURE_VARIANT(calls)
{
	uid_t uid;
};

FIXTURE_VARIANT_ADD(calls, unprivileged){ USER };
FIXTURE_VARIANT_ADD(calls, root){ 0 };

FIXTURE_SETUP(calls)
{
	tunables_save(&self->saved);
	must(!tunable_write("linger_ms", "20"));
	must(!tunable_write("ring_bytes", "65536"));
}

FIXTURE_TEARDOWN_PARENT(calls)
{
	tunables_restore(&self->saved);
}

TEST_F_TIMEOUT(calls, at_random, LONG)
{
	struct arena arena = { .root = !variant->uid };
	static struct caller caller[CALLERS];
	struct job bystander;

	signal(SIGPIPE, SIG_IGN);
	job_init(&bystander, 2, "127.0.0.1");
	bystander.id = 0;
	become(OTHER_USER);
	job_open(&bystander);
	become(variant->uid);
	/* Root may change any flow of its own namespace. */
	if (arena.root)
		enter_namespace();
	for (u32 i = 0; i < RANDOM_JOBS * RANDOM_RANKS; i++)
		arena.fd[i / RANDOM_RANKS][i % RANDOM_RANKS] =
			socket(AF_INA, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
	for (u32 i = 0; i < CALLERS; i++) {
		caller_init(&caller[i], &arena, i);
		must(!pthread_create(&caller[i].thread, NULL, call,
				     &caller[i]));
	}
	for (u32 i = 0; i < CALLERS; i++) {
		do {
			ASSERT_TRUE(job_sums(&bystander, 1000));
			usleep(50000);
		} while (pthread_tryjoin_np(caller[i].thread, NULL));
	}
	TH_LOG("%u steps: %u results, %u changes by netlink, %u packets",
	       arena.calls, arena.results, arena.changes, arena.forgeries);
	EXPECT_TRUE(arena.root || !arena.changes);

	job_close(&bystander);
	for (u32 i = 0; i < RANDOM_JOBS * RANDOM_RANKS; i++)
		close(arena.fd[i / RANDOM_RANKS][i % RANDOM_RANKS]);
	EXPECT_TRUE(eventually(module_unused()));
}

TEST_HARNESS_MAIN
