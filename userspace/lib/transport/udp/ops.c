// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* The engine's operations for transport/owner.h, from open to close. */

#include <core/owner/explain.h>
#include <errno.h>
#include <sys/mman.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "agent.h"
#include "lib/transport/openings.h"
#include "loop.h"
#include "ports.h"
#include "setup.h"
#include "thread.h"
#include "util/clock.h"
#include "util/net/resolve.h"
#include "util/private_fd.h"
#include "util/text.h"
#include "wait.h"

static struct ina_engine *engine_of(struct ina_owner *owner)
{
	return (struct ina_engine *)owner;
}

static struct ina_engine *engine_new(void)
{
	/* Mapped, so that it is aligned and its unused buffers cost nothing. */
	struct ina_engine *engine = mmap(NULL, sizeof(*engine),
					 PROT_READ | PROT_WRITE,
					 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (engine == MAP_FAILED)
		return NULL;
	for (unsigned int i = 0; i < INA_INBOX_BATCHES; i++)
		engine->in.arrived[i].data = engine->in_data[i];
	engine->udp = -1;
	engine->timer = -1;
	engine->agent = -1;
	engine->memory_fd = -1;
	engine->armed_at = INA_NEVER;
	pthread_mutex_init(&engine->mutex, NULL);
	return engine;
}

static void engine_free(struct ina_engine *engine)
{
	ina_openings_remove(&engine->owner);
	ina_own_agent_stop(&engine->own_agent);
	ina_fd_close(&engine->udp);
	ina_fd_close(&engine->timer);
	ina_fd_close(&engine->agent);
	ina_fd_close(&engine->memory_fd);
	if (engine->host.memory)
		munmap(engine->host.memory, engine->memory_bytes);
	pthread_mutex_destroy(&engine->mutex);
	munmap(engine, sizeof(*engine));
}

/* Takes the engine's mutex and the flow's lock. */
static void enter(struct ina_engine *engine)
{
	pthread_mutex_lock(&engine->mutex);
	ina_engine_lock_flow(engine);
}

/* Drops both locks, after sending what the change has made due. */
static void leave(struct ina_engine *engine)
{
	ina_engine_unlock_flow(engine);
	ina_engine_pump(engine);
	pthread_mutex_unlock(&engine->mutex);
}

/* 0, or the negative errno of a flow that has ended. */
static int failure(const struct ina_host *host)
{
	if (ina_host_state(host) <= INA_STATE_OPEN)
		return 0;
	return ina_fault_errno(ina_host_fault(host));
}

static int engine_post_direct(struct ina_owner *owner,
			      const struct ina_message *message,
			      const struct ina_buffers *buffers)
{
	struct ina_engine *engine = engine_of(owner);
	struct ina_message placed = *message;
	int err;

	if (buffers)
		placed.offset = 0;
	pthread_mutex_lock(&engine->mutex);
	ina_engine_resume(engine);
	ina_engine_lock_flow(engine);
	err = failure(&engine->host) ?:
		      ina_host_post(&engine->host, &placed, buffers,
				    ina_now_ns());
	leave(engine);
	return err;
}

static int engine_post(struct ina_owner *owner,
		       const struct ina_message *message)
{
	return engine_post_direct(owner, message, NULL);
}

static int engine_wait(struct ina_owner *owner)
{
	struct ina_engine *engine = engine_of(owner);
	struct ina_flow *flow = &engine->host.memory->flow;
	struct ina_message message;
	int err, interrupted;
	bool done;

	pthread_mutex_lock(&engine->mutex);
	interrupted = ina_engine_work_until_result(engine);
	do {
		ina_engine_lock_flow(engine);
		done = ina_sender_result(flow, &message);
		if (done)
			ina_host_release_result(&engine->host);
		err = failure(&engine->host);
		ina_engine_unlock_flow(engine);
		if (!done && !err)
			err = interrupted ?: ina_engine_sleep(engine);
	} while (!done && !err);
	pthread_mutex_unlock(&engine->mutex);
	return done ? 0 : err;
}

static bool engine_poll(struct ina_owner *owner)
{
	struct ina_engine *engine = engine_of(owner);
	bool ready;

	pthread_mutex_lock(&engine->mutex);
	ready = ina_engine_poll(engine);
	pthread_mutex_unlock(&engine->mutex);
	return ready;
}

static void engine_delegate(struct ina_owner *owner, bool on)
{
	struct ina_engine *engine = engine_of(owner);

	pthread_mutex_lock(&engine->mutex);
	engine->delegated = on;
	if (on && ina_now_ns() < engine->standby_until)
		ina_engine_stand_by(engine, 0);
	pthread_mutex_unlock(&engine->mutex);
}

static void engine_abort(struct ina_owner *owner)
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	ina_host_abort(&engine->host, ina_now_ns());
	leave(engine);
}

static void engine_relay(struct ina_owner *owner, const struct ina_fault *why)
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	ina_host_relay(&engine->host, why, ina_now_ns());
	leave(engine);
}

static void engine_set_timeout(struct ina_owner *owner, u32 ms)
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	ina_host_set_timeout(&engine->host, ms);
	leave(engine);
}

static void engine_watch_ports(struct ina_owner *owner, bool on,
			       struct ina_ranks *closed)
{
	struct ina_engine *engine = engine_of(owner);

	pthread_mutex_lock(&engine->mutex);
	ina_engine_watch_ports(engine, on, closed);
	pthread_mutex_unlock(&engine->mutex);
}

static void engine_forget(struct ina_owner *owner,
			  const struct ina_ranks *ranks)
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	ina_host_forget(&engine->host, ranks);
	leave(engine);
}

static void engine_info(struct ina_owner *owner, struct ina_info *info)
{
	struct ina_engine *engine = engine_of(owner);

	pthread_mutex_lock(&engine->mutex);
	ina_engine_info(engine, info);
	pthread_mutex_unlock(&engine->mutex);
}

static void print_addr(const struct ina_addr *addr, char text[INA_ADDR_TEXT])
{
	snprintf(text, INA_ADDR_TEXT, "%.*s", INA_ADDR_TEXT - 1,
		 ina_addr_text(addr));
}

static void engine_fault(struct ina_owner *owner, struct ina_fault *fault,
			 char text[INA_ERROR_BYTES])
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	*fault = *ina_host_fault(&engine->host);
	ina_host_explain(&engine->host, print_addr, text);
	leave(engine);
}

static void engine_close(struct ina_owner *owner)
{
	struct ina_engine *engine = engine_of(owner);

	enter(engine);
	ina_host_close(&engine->host, ina_now_ns());
	leave(engine);

	pthread_mutex_lock(&engine->mutex);
	ina_engine_stand_by(engine, 0);
	while (!ina_host_finished(&engine->host))
		ina_engine_sleep(engine);
	engine->stop = true;
	ina_engine_wake_thread(engine);
	pthread_mutex_unlock(&engine->mutex);
	pthread_join(engine->thread, NULL);
	/* inad keeps a job's last counters. */
	if (engine->agent >= 0)
		ina_agent_send_info(engine);
	engine_free(engine);
}

static const struct ina_owner_ops engine_ops = {
	.name = "user",
	.post = engine_post,
	.post_direct = engine_post_direct,
	.wait = engine_wait,
	.poll = engine_poll,
	.abort = engine_abort,
	.relay = engine_relay,
	.set_timeout = engine_set_timeout,
	.info = engine_info,
	.fault = engine_fault,
	.close = engine_close,
	.delegate = engine_delegate,
	.watch_ports = engine_watch_ports,
	.forget = engine_forget,
};

static int start_thread(struct ina_engine *engine, char *error)
{
	int timer = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK);
	int err;

	if (timer < 0)
		return ina_explain(error, -errno, "cannot make a timer: %s",
				   strerror(errno));
	ina_fd_keep_in(&engine->timer, timer);
	err = ina_thread_start(&engine->thread, "ina", &engine->affinity,
			       ina_engine_thread, engine);
	if (err)
		return ina_explain(error, -err, "cannot start a thread: %s",
				   strerror(err));
	return 0;
}

static bool agreed(const struct ina_host *host)
{
	return host->hs.agreed;
}

/*
 * Whether the flow has got past connecting. If it has failed since, its first
 * message reports that.
 */
static bool opened(const struct ina_host *host)
{
	return host->memory->flow.control.all_answered_at &&
	       ina_host_state(host) != INA_STATE_CONNECTING;
}

static int await(struct ina_engine *engine,
		 bool (*reached)(const struct ina_host *host), char *error)
{
	int err = 0;

	pthread_mutex_lock(&engine->mutex);
	while (!err && !reached(&engine->host)) {
		err = failure(&engine->host);
		if (err)
			ina_host_explain(&engine->host, print_addr, error);
		else if (ina_engine_sleep(engine))
			err = ina_explain(
				error, -EINTR,
				"a signal ended the wait for the other ranks");
	}
	pthread_mutex_unlock(&engine->mutex);
	return err;
}

int ina_engine_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES])
{
	struct ina_engine *engine = engine_new();
	int err;

	if (!engine)
		return ina_explain(error, -ENOMEM, "out of memory");
	engine->owner.ops = &engine_ops;
	err = ina_engine_prepare(engine, config, error) ?:
		      start_thread(engine, error);
	if (err) {
		engine_free(engine);
		return err;
	}
	ina_openings_add(&engine->owner);
	err = await(engine, agreed, error)				  ?:
		      ina_engine_start(engine, config->ring_bytes, error) ?:
		      await(engine, opened, error);
	if (err) {
		engine_close(&engine->owner);
		return err;
	}
	if (engine->idle)
		ina_agent_tell_idle(engine);
	*owner = &engine->owner;
	return 0;
}
