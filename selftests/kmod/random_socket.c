// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <sys/ioctl.h>
#include <sys/mman.h>

#include "random.h"

/* Rarely one that ends early, or is not there at all. */
static void *some_buffer(struct caller *caller)
{
	if (!rarely(caller))
		return caller->buffer;
	return caller->buffer + BUFFER_BYTES - pick(caller, 64);
}

static void set_job(struct caller *caller, int fd, u32 size, bool sound)
{
	struct ina_job job = {
		.size = size,
		.mtu = pick(caller, 2) ? 0 : 560 + pick(caller, 3000),
		.root = address(caller->job % 2 ? "::1" : "127.0.0.1",
				ROOT_PORT + 1 + caller->job),
		.dedicated = size > 2 && rarely(caller),
	};

	if (!sound)
		random_damage(caller, &job, sizeof(job));
	setsockopt(fd, SOL_INA, INA_JOB, &job, sizeof(job));
}

static void connect_as(struct caller *caller, int fd, u32 rank, bool sound)
{
	struct sockaddr_ina addr = { AF_INA, rank, caller->job };

	if (!sound)
		random_damage(caller, &addr, sizeof(addr));
	(void)!connect(fd, (struct sockaddr *)&addr,
		       sound ? sizeof(addr) : random_number(caller, 32));
}

static void replace_socket(int fd)
{
	int fresh = socket(AF_INA, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);

	must(fresh >= 0 && dup2(fresh, fd) == fd);
	close(fresh);
}

void random_job(struct caller *caller)
{
	int *fd = caller->arena->fd[caller->job];
	u32 size = 1 + pick(caller, RANDOM_RANKS);

	for (u32 rank = 0; rank < RANDOM_RANKS; rank++)
		replace_socket(fd[rank]);
	for (u32 rank = 0; rank < size; rank++) {
		set_job(caller, fd[rank], size, true);
		set_number(fd[rank], INA_RING, INA_RING_MIN);
		connect_as(caller, fd[rank], rank, true);
	}
	events_of(fd[0], POLLOUT, 100);
}

static void call_replace(struct caller *caller)
{
	replace_socket(caller->fd);
}

static void call_connect(struct caller *caller)
{
	if (pick(caller, 2))
		set_job(caller, caller->fd, random_number(caller, 4), false);
	connect_as(caller, caller->fd, random_number(caller, RANDOM_RANKS),
		   false);
}

static void call_setsockopt(struct caller *caller)
{
	u32 *value = (u32 *)caller->buffer, name = random_number(caller, 10);
	u32 size = name == INA_FAULT ? sizeof(struct ina_fault) : sizeof(u32);

	random_fill(caller, value, sizeof(struct ina_fault));
	*value = random_number(caller, name == INA_RING ? 1 << 18 : 16);
	setsockopt(caller->fd, SOL_INA, name, some_buffer(caller),
		   rarely(caller) ? random_number(caller, 128) : size);
}

static void call_generic_option(struct caller *caller)
{
	u64 value[2] = { random_number(caller, 3), random_number(caller, 3) };

	setsockopt(caller->fd, SOL_SOCKET, pick(caller, 80), value,
		   4 << pick(caller, 3));
}

static void call_getsockopt(struct caller *caller)
{
	socklen_t size = random_number(caller, 1024);
	bool ours = pick(caller, 4);

	getsockopt(caller->fd, ours ? SOL_INA : SOL_SOCKET,
		   random_number(caller, ours ? 10 : 80), some_buffer(caller),
		   &size);
}

static int some_flags(struct caller *caller)
{
	return MSG_DONTWAIT | MSG_NOSIGNAL |
	       (rarely(caller) ? 1U << pick(caller, 32) : 0);
}

static struct ina_message some_message(struct caller *caller)
{
	struct ina_message message = {
		.op = pick(caller, INA_WORD_MEAN + 1),
		.type = pick(caller, INA_WORD_BFLOAT + 1),
		.width = 2 << pick(caller, 3),
		.priority = pick(caller, 256),
		.flags = pick(caller, 2),
		.kind = pick(caller, 5),
		/* Whole blocks for one, two or three ranks. */
		.bytes = 6 * INA_BLOCK_ALIGN *
			 pick(caller, rarely(caller) ? 400 : 30),
	};

	if (message.type == INA_WORD_BFLOAT && !rarely(caller))
		message.width = 2;
	if (message.kind == INA_KIND_BROADCAST ||
	    message.kind == INA_KIND_REDUCE)
		message.root = pick(caller, 2);
	if (message.flags)
		message.offset = INA_RING_ALIGN * random_number(caller, 1024);
	random_damage(caller, &message, sizeof(message));
	return message;
}

static void send_one(struct caller *caller, int fd, void *data,
		     const struct ina_message *message, int flags)
{
	send_message(fd, data, message->flags ? 0 : message->bytes, message,
		     flags);
}

static void call_send(struct caller *caller)
{
	struct ina_message message = some_message(caller);

	send_one(caller, caller->fd, some_buffer(caller), &message,
		 some_flags(caller));
}

static void call_send_on_all(struct caller *caller)
{
	struct ina_message message = some_message(caller);

	for (u32 rank = 0; rank < RANDOM_RANKS; rank++)
		send_one(caller, caller->arena->fd[caller->job][rank],
			 caller->buffer, &message, MSG_DONTWAIT);
}

static void call_recv(struct caller *caller)
{
	struct iovec iov = { some_buffer(caller),
			     random_number(caller, INA_RING_MIN) };
	struct msghdr msg = { .msg_iov = &iov,
			      .msg_iovlen = 1,
			      .msg_control = some_buffer(caller),
			      .msg_controllen = pick(caller, 64) };

	if (recvmsg(caller->fd, &msg, some_flags(caller)) >= 0)
		caller->arena->results += !!(msg.msg_flags & MSG_EOR);
}

static void call_poll(struct caller *caller)
{
	events_of(caller->fd, pick(caller, 0x4000), pick(caller, 3));
}

static void call_mmap(struct caller *caller)
{
	size_t size = 4096 * (1 + pick(caller, 17)), moved = 4096;
	u8 *ring = mmap(NULL, size, PROT_READ | PROT_WRITE,
			rarely(caller) ? MAP_PRIVATE : MAP_SHARED, caller->fd,
			4096ULL * random_number(caller, 4));

	if (ring == MAP_FAILED)
		return;
	memset(ring, pick(caller, 256), size);
	send(caller->fd, ring, 64 * pick(caller, 8), MSG_DONTWAIT);
	/* What lies after the ring is not the application's. */
	must(mremap(ring, size, size + moved, MREMAP_MAYMOVE) == MAP_FAILED);
	madvise(ring, size, pick(caller, 26));
	munmap(ring, size);
}

static void call_shutdown(struct caller *caller)
{
	shutdown(caller->fd, random_number(caller, 3));
}

static void call_splice(struct caller *caller)
{
	int ends[2];

	must(!pipe2(ends, O_NONBLOCK));
	must(write(ends[1], caller->buffer, 256) == 256);
	splice(caller->fd, NULL, ends[1], NULL, 8192, SPLICE_F_NONBLOCK);
	if (rarely(caller))
		splice(ends[0], NULL, caller->fd, NULL, 256, SPLICE_F_NONBLOCK);
	close(ends[0]);
	close(ends[1]);
}

static void call_the_rest(struct caller *caller)
{
	socklen_t size = pick(caller, 16);
	int fd = caller->fd, number;

	getsockname(fd, some_buffer(caller), &size);
	getpeername(fd, some_buffer(caller), &size);
	ioctl(fd, pick(caller, 2) ? FIONREAD : TIOCOUTQ, &number);
	must(bind(fd, some_buffer(caller), sizeof(struct sockaddr_ina)) &&
	     listen(fd, 1) && accept(fd, NULL, NULL) < 0);
}

static const struct {
	void (*call)(struct caller *caller);
	u32 weight;
} calls[] = {
	{ random_job, 1 },	    { call_replace, 1 },
	{ call_connect, 3 },	    { call_setsockopt, 5 },
	{ call_generic_option, 3 }, { call_getsockopt, 8 },
	{ call_send, 2 },	    { call_send_on_all, 25 },
	{ call_recv, 36 },	    { call_poll, 8 },
	{ call_mmap, 3 },	    { call_shutdown, 1 },
	{ call_splice, 2 },	    { call_the_rest, 2 },
};

/* The weights add up to 100. */
void random_socket_call(struct caller *caller)
{
	u32 left = pick(caller, 100), i = 0;

	while (left >= calls[i].weight)
		left -= calls[i++].weight;
	calls[i].call(caller);
}
