// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Each allocation, and each copy from or to the caller, fails in its turn. */
#include <kselftest_harness.h>
#include <sys/mman.h>

#include <core/transfer/flow.h>

#include "genl.h"
#include "inject.h"

#define LONG 3000

struct stage {
	struct job job;
	struct genl genl, listener;
	u32 nth;
	bool injected;
};

/* @call's errno or 0, with the stage's fault armed meanwhile. */
#define faulty(stage, call)                        \
	({                                         \
		int err_;                          \
		inject_arm((stage)->nth);          \
		err_ = (call) < 0 ? errno : 0;     \
		(stage)->injected = inject_disarm(); \
		must(!err_ || (stage)->injected);  \
		must(!err_ || err_ == ENOMEM || err_ == EFAULT || \
		     err_ == ENOBUFS || err_ == ENFILE || \
		     err_ == EINPROGRESS); \
		err_;                              \
	})

static void make_socket(struct stage *stage)
{
	int fd, err = faulty(stage, fd = socket(AF_INA, SOCK_SEQPACKET, 0));

	if (!err)
		close(fd);
}

static int begin(struct job *job, int fd, u32 rank)
{
	return job_connect(job, fd, rank) && errno != EINPROGRESS ? -1 : 0;
}

/* A socket that could not connect can try again. */
static void connect_rank(struct stage *stage, u32 rank)
{
	struct job *job = &stage->job;
	int fd = job_socket(job);

	must(!fcntl(fd, F_SETFL, O_NONBLOCK));
	if (faulty(stage, begin(job, fd, rank)) && job->job.size == 1) {
		close(fd);
		return;
	}
	must(!fcntl(fd, F_SETFL, 0));
	job->fd[rank] = fd;
	if (job->job.size > 1)
		job_begin(job, !rank);
	must(!fcntl(fd, F_SETFL, O_NONBLOCK));
	begin(job, fd, rank);
	must(!fcntl(fd, F_SETFL, 0));
	job_await_all(job);
	must(job_sums(job, 100));
	job_close(job);
	must(eventually(module_unused()));
}

static void connect_alone(struct stage *stage)
{
	stage->job.job.size = 1;
	connect_rank(stage, 0);
}

static void connect_root(struct stage *stage)
{
	connect_rank(stage, 0);
}

static void connect_over_ipv6(struct stage *stage)
{
	stage->job.job.root = address("::1", ROOT_PORT);
	connect_rank(stage, 1);
}

static ssize_t use(int fd, u32 *word, size_t bytes, u32 step)
{
	struct ina_message message = { .width = 4 };
	socklen_t size = bytes;
	int flags = 0;
	void *ring;

	if (step == 0)
		return getsockopt(fd, SOL_INA, INA_INFO, word + bytes / 4,
				  &size);
	if (step == 1) {
		ring = mmap(NULL, INA_RING_MIN, PROT_READ, MAP_SHARED, fd, 0);
		return ring == MAP_FAILED ? -1 : 0;
	}
	return step == 2 ? send_message(fd, word, bytes, &message, 0) :
			   recv_message(fd, word, bytes, &message, &flags);
}

/* A call that has failed has changed nothing, so it can be made again. */
static void transfer(struct stage *stage)
{
	static u32 word[2 * 2000], other[2000];
	struct job *job = &stage->job;
	u32 injected = 0;

	if (stage->nth == 1)
		job_open(job);
	word[0] = 1;
	other[0] = 2;
	must(send(job->fd[1], other, sizeof(other), 0) == sizeof(other));
	for (u32 step = 0; step < 4; step++) {
		if (faulty(stage, use(job->fd[0], word, sizeof(other), step)) &&
		    (step < 3 || events_of(job->fd[0], POLLIN, 100)))
			must(use(job->fd[0], word, sizeof(other), step) >= 0);
		injected += stage->injected;
	}
	must(recv(job->fd[1], other, sizeof(other), 0) == sizeof(other));
	must(word[0] == 3 && other[0] == 3);
	stage->injected = injected;
}

/* Only the request meets the fault. Its answer may be lost to that. */
static void request(struct stage *stage)
{
	struct genl *genl = &stage->genl;
	int fd = mnl_socket_get_fd(genl->socket);

	faulty(stage, send(fd, genl->request, genl->request->nlmsg_len, 0));
	while (recv(fd, genl->reply, GENL_BYTES, MSG_DONTWAIT) > 0 ||
	       errno == ENOBUFS)
		;
}

static void administer(struct stage *stage)
{
	const u8 commands[] = { INA_CMD_JOB_NEW, INA_CMD_JOB_SET,
				INA_CMD_JOB_GET, INA_CMD_FLOW_GET,
				INA_CMD_JOB_DEL };
	struct genl *genl = &stage->genl;
	u32 injected = 0;

	if (stage->nth == 1)
		job_open(&stage->job);
	must(!genl_dump(genl, INA_CMD_FLOW_GET));
	for (u32 i = 0, flow = genl_u32(genl, INA_A_FLOW_ID);
	     i < sizeof(commands); i++) {
		u8 command = commands[i];
		int err;

		if (command == INA_CMD_JOB_NEW)
			genl_describe_job(genl, &stage->job, 0);
		else
			genl_begin(genl, command,
				   command == INA_CMD_FLOW_GET ? flow :
								 stage->job.id);
		request(stage);
		injected += stage->injected;
		err = genl_call(genl);
		must(!err || (command == INA_CMD_JOB_NEW && err == EEXIST) ||
		     (command == INA_CMD_JOB_DEL && err == ENOENT));
	}
	must(job_sums(&stage->job, 100));
	stage->injected = injected;
}

static void offer_memory(struct stage *stage)
{
	struct ina_memory *memory = map_memory();
	struct genl *genl = &stage->genl;
	u32 id[2];

	must(!genl_listen(&stage->listener, stage->listener.flows_group));
	job_begin_all(&stage->job);
	for (int i = 0; i < 2; i++)
		id[i] = genl_event(&stage->listener, INA_CMD_FLOW_NEW_NTF);
	mnl_attr_put_u64(genl_begin(genl, INA_CMD_FLOW_SET, id[0]),
			 INA_A_FLOW_MEMORY, (unsigned long)memory);
	request(stage);
	munmap(memory, sizeof(*memory));
	for (int i = 0; i < 2; i++)
		must(!genl_ask(genl, INA_CMD_FLOW_SET, id[i]));
	job_await_all(&stage->job);
	must(job_sums(&stage->job, 100));
	job_close(&stage->job);
	for (int i = 0; i < 2; i++)
		genl_event(&stage->listener, INA_CMD_FLOW_DEL_NTF);
}

/* What the loader itself allocates is not the module's to answer for. */
static void load(struct stage *stage)
{
	if (stage->nth == 1)
		inject_only_under("do_one_initcall");
	must(eventually(!module_unload() || errno == ENOENT));
	if (!faulty(stage, module_load()))
		close(job_socket(&stage->job));
}

FIXTURE(each)
{
	struct stage stage;
};

/* Every connect() gets its thousand pages alike, so only one fails those. */
FIXTURE_VARIANT(each)
{
	void (*run)(struct stage *stage);
	bool pages;
};

FIXTURE_VARIANT_ADD(each, socket){ make_socket, true };
FIXTURE_VARIANT_ADD(each, connect_alone){ connect_alone, true };
FIXTURE_VARIANT_ADD(each, connect_root){ connect_root };
FIXTURE_VARIANT_ADD(each, connect_over_ipv6){ connect_over_ipv6 };
FIXTURE_VARIANT_ADD(each, transfer){ transfer, true };
FIXTURE_VARIANT_ADD(each, administer){ administer, true };
FIXTURE_VARIANT_ADD(each, offer_memory){ offer_memory, true };
FIXTURE_VARIANT_ADD(each, load){ load };

FIXTURE_SETUP(each)
{
	if (!inject_possible() || !getenv("INA_MODULE"))
		SKIP(return, "needs fault injection; run make check-debug");
	job_init(&self->stage.job, 2, "127.0.0.1");
	genl_open(&self->stage.genl);
	genl_open(&self->stage.listener);
	inject_prepare(variant->pages);
}

FIXTURE_TEARDOWN_PARENT(each)
{
	inject_reset();
	if (inject_possible() && access("/sys/module/ina", F_OK))
		must(!module_load());
}

TEST_F_TIMEOUT(each, allocation_fails, LONG)
{
	struct stage *stage = &self->stage;

	do {
		stage->nth++;
		variant->run(stage);
	} while (stage->injected);
	TH_LOG("%u faults in turn", stage->nth - 1);
	EXPECT_LT(1, stage->nth);
}

/* Softirqs and workers have no turns to count, so there it is by chance. */
TEST(allocations_fail_behind_the_calls)
{
	u64 before = sysfs_read("counters", "queries");
	struct job job;

	if (!inject_possible())
		SKIP(return, "needs fault injection; run make check-debug");
	job_init(&job, 3, "127.0.0.1");
	for (int i = 0; i < 5; i++) {
		job_begin_all(&job);
		inject_by_chance(10);
		job_await_all(&job);
		EXPECT_TRUE(job_sums(&job, 16000));
		job_close(&job);
		EXPECT_TRUE(eventually(module_unused()));
		inject_reset();
	}
	EXPECT_LT(before, sysfs_read("counters", "queries"));
}

TEST_HARNESS_MAIN
