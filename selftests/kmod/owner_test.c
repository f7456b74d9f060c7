// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* libina's side of a flow that the module owns. */
#include <kselftest_harness.h>
#include <lib/transport/owner.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>

#include "job.h"

static const struct ina_message word = { .bytes = 4, .width = 4 };

/* Rank 0 is a raw socket, and rank 1 is libina's. */
FIXTURE(owner)
{
	struct job job;
	struct ina_owner_config config;
	char error[INA_ERROR_BYTES];
};

FIXTURE_SETUP(owner)
{
	job_init(&self->job, 2, "127.0.0.1");
	self->config = (struct ina_owner_config){ .job = self->job.job,
						  .id = self->job.id,
						  .rank = 1,
						  .timeout_ms = PATIENCE_MS,
						  .ring_bytes = INA_RING_MIN };
}

FIXTURE_TEARDOWN(owner)
{
}

TEST_F(owner, sums_in_the_ring_and_aborts)
{
	struct ina_owner *owner;
	struct ina_fault fault;
	u32 other = 2;

	job_begin(&self->job, 0);
	ASSERT_EQ(0, ina_module_open(&self->config, &owner, self->error));
	EXPECT_TEXT("inad", owner->no_fast_path);
	*(u32 *)owner->ring = 1;
	ASSERT_EQ(0, owner->ops->post(owner, &word));
	ASSERT_EQ(4, send(self->job.fd[0], &other, 4, 0));
	ASSERT_EQ(0, owner->ops->wait(owner));
	EXPECT_EQ(3, *(u32 *)owner->ring);

	owner->ops->abort(owner);
	EXPECT_EQ(-ECONNABORTED, owner->ops->wait(owner));
	owner->ops->fault(owner, &fault, self->error);
	EXPECT_EQ(INA_CAUSE_ABORTED, fault.cause);
	EXPECT_TEXT("rank 1", self->error);
	owner->ops->close(owner);
}

TEST_F(owner, a_failed_open_says_why)
{
	struct ina_owner *owner;

	self->config.timeout_ms = 50;
	EXPECT_EQ(-ETIMEDOUT,
		  ina_module_open(&self->config, &owner, self->error));
	EXPECT_TEXT("rank 0 (127.0.0.1:23100)", self->error);
	strcpy(self->config.ifname, "absent0");
	EXPECT_EQ(-ENODEV, ina_module_open(&self->config, &owner, self->error));
	EXPECT_TEXT("absent0", self->error);
}

/* With loopback down, the closed flow lingers for all of linger_ms. */
TEST_F(owner, the_engine_waits_for_a_lingering_flows_port)
{
	struct ina_tunables tune;
	struct ina_owner *owner;

	tunables_save(&tune);
	job_open(&self->job);
	set_loopback_up(false);
	job_close(&self->job);
	self->config.rank = 0;
	self->config.timeout_ms = 2 * tune.linger_ms;
	EXPECT_EQ(-ETIMEDOUT,
		  ina_engine_open(&self->config, &owner, self->error));
	EXPECT_TEXT("rank 1", self->error);
}

TEST_F(owner, a_child_holds_neither_ring_nor_socket)
{
	struct ina_owner *owner;
	int status;
	pid_t child;

	job_begin(&self->job, 0);
	ASSERT_EQ(0, ina_module_open(&self->config, &owner, self->error));
	child = fork();
	if (!child) {
		bool mapped = !msync(owner->ring, 1, MS_ASYNC);

		raise(SIGSTOP);
		_exit(mapped);
	}
	ASSERT_EQ(child, waitpid(child, &status, WUNTRACED));
	EXPECT_EQ(0, owner->ops->post(owner, &word));
	owner->ops->close(owner);
	EXPECT_TRUE(events_of(self->job.fd[0], 0, PATIENCE_MS) & POLLHUP);
	kill(child, SIGCONT);
	ASSERT_EQ(child, waitpid(child, &status, 0));
	EXPECT_EQ(0, status);
}

TEST_HARNESS_MAIN
