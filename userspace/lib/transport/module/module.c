// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The transport for a flow that ina.ko owns. Each operation of transport/owner.h
 * is a system call on an AF_INA socket, and messages lie in its mapped ring. The
 * module does all locking, so there is none here.
 *
 * May use: lib/transport.
 */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "lib/transport/openings.h"
#include "lib/transport/inad_socket.h"
#include "util/private_fd.h"
#include "util/text.h"

struct module {
	struct ina_owner owner;
	int fd; /* -1 in a child of fork() */
};

static struct module *module_of(struct ina_owner *owner)
{
	return (struct module *)owner;
}

/* Reads a socket option. What the module does not fill in is zeros. */
static void get_option(int fd, int name, void *value, socklen_t size)
{
	memset(value, 0, size);
	getsockopt(fd, SOL_INA, name, value, &size);
}

static int module_post(struct ina_owner *owner,
		       const struct ina_message *message)
{
	struct {
		struct cmsghdr header;
		struct ina_message message;
	} control = {
		.header.cmsg_len = CMSG_LEN(sizeof(*message)),
		.header.cmsg_level = SOL_INA,
		.header.cmsg_type = INA_MESSAGE,
		.message = *message,
	};
	struct msghdr msg = { .msg_control = &control,
			      .msg_controllen = sizeof(control) };

	control.message.flags |= INA_MESSAGE_IN_RING;
	return sendmsg(module_of(owner)->fd, &msg, MSG_DONTWAIT) < 0 ? -errno :
								       0;
}

static int module_wait(struct ina_owner *owner)
{
	return recv(module_of(owner)->fd, NULL, 0, 0) < 0 ? -errno : 0;
}

static bool module_poll(struct ina_owner *owner)
{
	struct pollfd socket = { .fd = module_of(owner)->fd, .events = POLLIN };

	return poll(&socket, 1, 0) > 0 && socket.revents & POLLIN;
}

static void module_abort(struct ina_owner *owner)
{
	shutdown(module_of(owner)->fd, SHUT_RDWR);
}

static void module_relay(struct ina_owner *owner, const struct ina_fault *why)
{
	if (setsockopt(module_of(owner)->fd, SOL_INA, INA_FAULT, why,
		       sizeof(*why)))
		module_abort(owner);
}

static void module_set_timeout(struct ina_owner *owner, u32 ms)
{
	setsockopt(module_of(owner)->fd, SOL_INA, INA_TIMEOUT_MS, &ms,
		   sizeof(ms));
}

static void module_info(struct ina_owner *owner, struct ina_info *info)
{
	get_option(module_of(owner)->fd, INA_INFO, info, sizeof(*info));
}

static void module_fault(struct ina_owner *owner, struct ina_fault *fault,
			 char text[INA_ERROR_BYTES])
{
	get_option(module_of(owner)->fd, INA_FAULT, fault, sizeof(*fault));
	get_option(module_of(owner)->fd, INA_ERROR, text, INA_ERROR_BYTES);
}

/* Returns at once: the module keeps the flow for as long as other ranks need it. */
static void module_close(struct ina_owner *owner)
{
	struct module *module = module_of(owner);

	ina_openings_remove(owner);
	/* A child of fork() has neither the socket nor the mapping. */
	if (module->fd >= 0 && owner->ring)
		munmap(owner->ring, owner->ring_bytes);
	ina_fd_close(&module->fd);
	free(module);
}

static const struct ina_owner_ops module_ops = {
	.name = "module",
	.post = module_post,
	.wait = module_wait,
	.poll = module_poll,
	.abort = module_abort,
	.relay = module_relay,
	.set_timeout = module_set_timeout,
	.info = module_info,
	.fault = module_fault,
	.close = module_close,
};

bool ina_module_usable(void)
{
	int fd = socket(AF_INA, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);

	return fd >= 0 ? !close(fd) : errno == ENOBUFS;
}

static int open_socket(struct module *module, char *error)
{
	int err = -ina_fd_socket(&module->fd, AF_INA, SOCK_SEQPACKET);

	if (!err)
		return 0;
	if (err == ENOBUFS)
		return ina_explain(
			error, -err,
			"this user has too many AF_INA sockets; close some, or raise user_sockets in /sys/kernel/ina/limits");
	/* Treat a sandbox that forbids the family like a host without the module. */
	return ina_explain(error,
			   err == EPERM || err == EACCES ? -EAFNOSUPPORT : -err,
			   "cannot open an AF_INA socket: %s", strerror(err));
}

/*
 * Describes the failure of @call on @fd, in the module's words if it has any.
 * Returns -errno.
 */
static int explain_call(int fd, const char *call, char *error)
{
	int err = errno;

	get_option(fd, INA_ERROR, error, INA_ERROR_BYTES);
	if (*error)
		return -err;
	return ina_explain(error, -err, "%s on an AF_INA socket: %s", call,
			   strerror(err));
}

static int join(int fd, const struct ina_owner_config *config, u32 await,
		char *error)
{
	struct sockaddr_ina addr = { AF_INA, config->rank, config->id };
	u32 on = 1;

	if (*config->ifname &&
	    setsockopt(fd, SOL_SOCKET, SO_BINDTODEVICE, config->ifname,
		       strlen(config->ifname)))
		return ina_explain(
			error, -errno,
			"cannot use interface %s: %s; check INA_IFNAME",
			config->ifname, strerror(errno));
	if (setsockopt(fd, SOL_INA, INA_JOB, &config->job,
		       sizeof(config->job)) ||
	    setsockopt(fd, SOL_INA, INA_RING, &config->ring_bytes,
		       sizeof(u32)) ||
	    setsockopt(fd, SOL_INA, INA_TIMEOUT_MS, &config->timeout_ms,
		       sizeof(u32)) ||
	    setsockopt(fd, SOL_INA, INA_AWAIT_INAD, &await, sizeof(await)) ||
	    (config->wants_fast_path &&
	     setsockopt(fd, SOL_INA, INA_WANT_FAST_PATH, &on, sizeof(on))))
		return explain_call(fd, "setsockopt", error);
	while (connect(fd, (struct sockaddr *)&addr, sizeof(addr)))
		if (errno != EINTR)
			return explain_call(fd, "connect", error);
	return 0;
}

static int map_ring(struct module *module, size_t bytes, char *error)
{
	module->owner.ring = ina_fd_map(module->fd, bytes);
	if (!module->owner.ring)
		return explain_call(module->fd, "mmap", error);
	module->owner.ring_bytes = bytes;
	return 0;
}

/*
 * inad's pid if it is stopped by a signal, else 0. The module cannot tell, and
 * would wait for it.
 */
static pid_t stopped_inad(void)
{
	pid_t pid = 0;
	int fd = ina_inad_connect(ina_inad_path(), &pid);

	if (fd >= 0)
		close(fd);
	return ina_inad_is_stopped(pid) ? pid : 0;
}

int ina_module_open(const struct ina_owner_config *config,
		    struct ina_owner **owner, char error[INA_ERROR_BYTES])
{
	struct module *module = calloc(1, sizeof(*module));
	u32 await = config->idle_on_one_host ? INA_AWAIT_ACROSS_HOSTS :
					       INA_AWAIT_ALWAYS;
	struct ina_memory_policy policy;
	pid_t stopped = 0;
	int err;

	if (!module)
		return ina_explain(error, -ENOMEM, "out of memory");
	module->owner.ops = &module_ops;
	err = open_socket(module, error);
	if (module->fd >= 0) {
		ina_openings_add(&module->owner);
		ina_affinity_enter(&config->affinity, &policy);
		stopped = stopped_inad();
		err = join(module->fd, config,
			   stopped ? INA_AWAIT_NEVER : await, error);
		ina_affinity_leave(&policy);
	}
	if (!err)
		err = map_ring(module, config->ring_bytes, error);
	if (err) {
		module_close(&module->owner);
		return err;
	}
	get_option(module->fd, INA_NO_FAST_PATH, module->owner.no_fast_path,
		   sizeof(module->owner.no_fast_path));
	get_option(module->fd, INA_NO_SWITCH, module->owner.no_switch,
		   sizeof(module->owner.no_switch));
	if (stopped)
		snprintf(module->owner.no_switch,
			 sizeof(module->owner.no_switch),
			 "inad is stopped; continue it with kill -CONT %d",
			 stopped);
	*owner = &module->owner;
	return 0;
}
