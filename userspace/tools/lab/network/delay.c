// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The delay line: a process that takes the place of the wire's bridges, since
 * not every kernel has netem. It reads each frame from a packet socket, holds
 * it until it is due, and sends it into the shaper of the link's other port.
 * A virtio-net header keeps checksum offload and GSO batches across the copy.
 */
#include <err.h>
#include <errno.h>
#include <limits.h>
#include <linux/if_packet.h>
#include <linux/virtio_net.h>
#include <net/ethernet.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <sys/param.h>
#include <sys/prctl.h>
#include <sys/queue.h>
#include <sys/resource.h>
#include <unistd.h>

#include <util/clock.h>
#include <util/macros.h>
#include <util/must.h>

#include "delay.h"
#include "queue.h"
#include "tools/lab/process.h"

#define BATCH 64
#define PREFIX sizeof(struct virtio_net_hdr)
#define FRAME_BYTES_MAX (PREFIX + ETH_HLEN + (64 << 10))
#define HELD_BYTES_MAX (256 << 20)
/* The line sleeps this long between rounds, so that frames come in batches. */
#define TICK_NS 100000
#define NEVER UINT64_MAX

struct frame {
	STAILQ_ENTRY(frame) next;
	uint64_t due;
	struct port *port;
	unsigned int size;
	uint8_t bytes[];
};

STAILQ_HEAD(frames, frame);

/* One direction of a link. Both lists are in the order of their due times. */
struct port {
	struct sockaddr_ll out;
	struct queue queue; /* its rate is 0 if a qdisc does the shaping */
	struct frames on_time, late;
	uint64_t last_due;
};

/* Unlike ETH_P_ALL, these get a frame after nftables' ingress hook. */
static const uint16_t protocols[] = { ETH_P_IP, ETH_P_IPV6, ETH_P_ARP };

struct line {
	const struct lab_config *config;
	struct pollfd in[ARRAY_SIZE(protocols)];
	int out;
	struct port *port, **by_input; /* by the index of the interface */
	unsigned int ports, indexes;
	size_t held_bytes;
	bool overflowed;
	struct frame *sending[BATCH];
	unsigned int count;
};

static bool happens(unsigned int share)
{
	return share && lrand48() % LAB_SHARE_ALL < share;
}

/* Jitter alone keeps the order: a frame is never due before the one ahead. */
static uint64_t draw_due(const struct lab_config *config, struct port *port,
			 uint64_t now)
{
	int64_t jitter = (2 * drand48() - 1) * config->jitter_ns;

	port->last_due = MAX(port->last_due, now + config->delay_ns + jitter);
	return port->last_due;
}

static void hold(struct line *line, struct port *port, uint8_t *bytes,
		 unsigned int size, uint64_t now)
{
	const struct lab_config *config = line->config;
	bool late = happens(config->reorder);
	struct frame *frame;

	if (line->held_bytes + size > HELD_BYTES_MAX) {
		if (!line->overflowed)
			warnx("the links hold %d MiB and drop the rest; lower --rate or --delay",
			      HELD_BYTES_MAX >> 20);
		line->overflowed = true;
		return;
	}
	if (port->queue.rate)
		now = queue_admit(config, &port->queue, bytes + PREFIX,
				  size - PREFIX, now);
	if (!now)
		return;
	frame = must(malloc(sizeof(*frame) + size));
	frame->due = draw_due(config, port, now) + late * config->lateness_ns;
	frame->port = port;
	frame->size = size;
	memcpy(frame->bytes, bytes, size);
	line->held_bytes += size;
	STAILQ_INSERT_TAIL(late ? &port->late : &port->on_time, frame, next);
}

/* Returns whether the socket may have more. */
static bool receive(struct line *line, int socket)
{
	static _Alignas(uint32_t) uint8_t bytes[BATCH][FRAME_BYTES_MAX];
	static struct sockaddr_ll from[BATCH];
	struct mmsghdr message[BATCH];
	struct iovec iov[BATCH];
	uint64_t now = ina_now_ns();
	int count;

	for (int i = 0; i < BATCH; i++) {
		iov[i] = (struct iovec){ bytes[i], sizeof(bytes[i]) };
		message[i].msg_hdr = (struct msghdr){
			.msg_name = &from[i],
			.msg_namelen = sizeof(from[i]),
			.msg_iov = &iov[i],
			.msg_iovlen = 1,
		};
	}
	count = recvmmsg(socket, message, BATCH, MSG_DONTWAIT, NULL);
	for (int i = 0; i < count; i++) {
		unsigned int index = from[i].sll_ifindex;

		if (index < line->indexes && line->by_input[index] &&
		    !happens(line->config->loss))
			hold(line, line->by_input[index], bytes[i],
			     message[i].msg_len, now);
	}
	return count == BATCH;
}

static void flush(struct line *line)
{
	struct mmsghdr message[BATCH];
	struct iovec iov[BATCH];

	for (unsigned int i = 0; i < line->count; i++) {
		struct frame *frame = line->sending[i];

		iov[i] = (struct iovec){ frame->bytes, frame->size };
		message[i].msg_hdr = (struct msghdr){
			.msg_name = &frame->port->out,
			.msg_namelen = sizeof(frame->port->out),
			.msg_iov = &iov[i],
			.msg_iovlen = 1,
		};
	}
	/* sendmmsg() stops at a frame that a full qdisc drops. Skip that one. */
	for (unsigned int done = 0; done < line->count; done++) {
		int sent = sendmmsg(line->out, message + done,
				    line->count - done, MSG_DONTWAIT);

		done += MAX(sent, 0);
	}
	for (; line->count; line->count--) {
		line->held_bytes -= line->sending[line->count - 1]->size;
		free(line->sending[line->count - 1]);
	}
}

static uint64_t first_due(const struct frames *list)
{
	return STAILQ_EMPTY(list) ? NEVER : STAILQ_FIRST(list)->due;
}

/* Sends the port's frames that are due, and returns when the next one is. */
static uint64_t release(struct line *line, struct port *port, uint64_t now)
{
	for (;;) {
		struct frames *list = &port->on_time;

		if (first_due(&port->late) < first_due(list))
			list = &port->late;
		if (first_due(list) > now)
			return first_due(list);
		line->sending[line->count++] = STAILQ_FIRST(list);
		STAILQ_REMOVE_HEAD(list, next);
		if (line->count == BATCH)
			flush(line);
	}
}

static void wait_for_frames(struct line *line, uint64_t due)
{
	uint64_t now = ina_now_ns(), left = due - MIN(due, now);
	struct timespec timeout = { left / INA_SECOND, left % INA_SECOND };

	if (ppoll(line->in, ARRAY_SIZE(line->in),
		  due == NEVER ? NULL : &timeout, NULL) < 0 &&
	    errno != EINTR)
		err(1, "the delay line cannot wait");
}

static _Noreturn void run(struct line *line)
{
	uint64_t due = NEVER, now;

	prctl(PR_SET_NAME, "ina-lab-delay");
	/* Run ahead of the ranks, or their CPU use would add to the delay. */
	if (sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ 1 }))
		setpriority(PRIO_PROCESS, 0, PRIO_MIN);
	srand48(ina_now_ns());
	for (;;) {
		bool more = false;

		wait_for_frames(line, due);
		for (unsigned int i = 0; i < ARRAY_SIZE(line->in); i++)
			if (line->in[i].revents)
				more |= receive(line, line->in[i].fd);
		due = NEVER;
		now = ina_now_ns();
		for (unsigned int i = 0; i < line->ports; i++) {
			uint64_t next = release(line, &line->port[i], now);

			due = MIN(due, next);
		}
		flush(line);
		if (!more)
			nanosleep(&(struct timespec){ .tv_nsec = TICK_NS },
				  NULL);
	}
}

static int open_socket(uint16_t protocol, int buffer, int bytes)
{
	int fd = socket(AF_PACKET, SOCK_RAW | SOCK_CLOEXEC, htons(protocol));

	if (fd < 0 ||
	    setsockopt(fd, SOL_PACKET, PACKET_VNET_HDR, &(int){ 1 },
		       sizeof(int)) ||
	    setsockopt(fd, SOL_SOCKET, buffer, &bytes, sizeof(bytes)))
		err(1, "cannot open a packet socket for the delay line");
	return fd;
}

static void add_ports(struct line *line, const struct lab *lab)
{
	for_each_edge(edge, lab)
		line->indexes = MAX(line->indexes, edge->wire_port[1] + 1);
	line->port = must_alloc(2 * lab->edges, sizeof(*line->port));
	line->by_input = must_alloc(line->indexes, sizeof(*line->by_input));
	for_each_edge(edge, lab) {
		for (unsigned int i = 0; i < 2; i++) {
			struct port *port = &line->port[line->ports++];

			port->out.sll_family = AF_PACKET;
			port->out.sll_ifindex = edge->wire_port[i];
			if (lab->config->ecn_wait_ns)
				port->queue.rate = edge->rate[i];
			STAILQ_INIT(&port->on_time);
			STAILQ_INIT(&port->late);
			line->by_input[edge->wire_port[!i]] = port;
		}
	}
}

void delay_line_start(const struct lab *lab)
{
	struct line line = { .config = lab->config };

	if (setns(lab->wire->netns, CLONE_NEWNET))
		err(1, "cannot enter the wire");
	for (unsigned int i = 0; i < ARRAY_SIZE(protocols); i++)
		line.in[i] = (struct pollfd){
			.fd = open_socket(protocols[i], SO_RCVBUFFORCE,
					  HELD_BYTES_MAX / 2),
			.events = POLLIN,
		};
	/* Frames that wait in the shapers count against this socket's send buffer. */
	line.out = open_socket(0, SO_SNDBUFFORCE, INT_MAX / 2);
	if (!process_fork(SIGKILL)) {
		add_ports(&line, lab);
		run(&line);
	}
	for (unsigned int i = 0; i < ARRAY_SIZE(protocols); i++)
		close(line.in[i].fd);
	close(line.out);
}
