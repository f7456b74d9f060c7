// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <control/config/config.h>
#include <inad/switch/worker/workers.h>
#include <netinet/udp.h>
#include <util/net/cmsg.h>
#include <util/net/datagram.h>

#include "feed.h"

#define TOKEN 0x5eed00
#define DATAGRAM (sizeof(struct ina_hdr) + FEED_PAYLOAD)

/* What arrives at one worker's socket. */
struct source {
	u32 number;
	u32 batches;
	u32 digest; /* of every payload */
	bool layout_due;
	u8 batch[FEED_BLOCK * DATAGRAM] UNSHARED;
};

struct worker *feed_worker[WORKERS_MAX];
static struct source *source[WORKERS_MAX];
static int source_fd[WORKERS_MAX];
static struct feed wanted;
static u32 sources;

/* A socket with a byte that is never read, so that it is always ready. */
int __wrap_ina_datagram_open(u16 port, bool shared, int *family)
{
	struct source *new = reserve_pages(sizeof(*new));
	struct ina_packet *first = (void *)new->batch;
	int pair[2];

	if (socketpair(AF_UNIX, SOCK_DGRAM, 0, pair) ||
	    send(pair[1], "", 1, 0) < 0)
		err(1, "cannot make a socket");
	for (size_t i = 0; i < sizeof(new->batch) / sizeof(float); i++)
		((float *)new->batch)[i] = i % (DATAGRAM / sizeof(float));
	new->digest = ina_packet_digest(first, FEED_PAYLOAD);
	source_fd[sources] = pair[0];
	new->number = sources;
	new->layout_due = !sources;
	source[sources++] = new;
	*family = AF_INET;
	return pair[0];
}

static u32 write_layout(struct ina_packet *packet)
{
	const struct ina_labels none[FEED_RANKS] = {};

	packet->hdr = (struct ina_hdr){ .type = INA_PKT_LAYOUT,
					.token = TOKEN,
					.desc = FEED_RANKS };
	ina_layout_make(&packet->layout, none, FEED_RANKS);
	return ina_packet_set_check(packet, sizeof(packet->layout));
}

static u32 write_block(struct source *from, u8 *to)
{
	u32 ranks = FEED_RANKS - wanted.silent, block = from->batches / ranks;
	struct ina_hdr hdr = {
		.type = INA_PKT_CONTRIBUTION,
		.seq = (block * sources + from->number) * FEED_BLOCK,
		.token = TOKEN,
		.desc = INA_DESC(1 << 19, INA_WORD_SUM, 4) | INA_DESC_FLOAT,
	};

	ina_ranks_add(&hdr.ranks, from->batches++ % ranks);
	memcpy(to, from->batch, sizeof(from->batch));
	for (u32 i = 0; i < FEED_BLOCK; i++, hdr.seq++) {
		hdr.reducer =
			(from->number + (wanted.mixed && i >= FEED_BLOCK / 2)) %
			sources;
		ina_hdr_set_check(&hdr, FEED_PAYLOAD, from->digest);
		memcpy(to + i * DATAGRAM, &hdr, sizeof(hdr));
	}
	return sizeof(from->batch);
}

int __wrap_recvmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags, struct timespec *timeout)
{
	struct msghdr *message = &messages->msg_hdr;
	void *to = message->msg_iov->iov_base;
	struct source **from = source;
	int segment = DATAGRAM;

	while (source_fd[from - source] != fd)
		from++;
	messages->msg_len = (*from)->layout_due ? write_layout(to) :
						  write_block(*from, to);
	(*from)->layout_due = false;
	message->msg_controllen = 0;
	ina_cmsg_put(message, SOL_UDP, UDP_GRO, &segment, sizeof(segment));
	return 1;
}

int __wrap_sendmmsg(int fd, struct mmsghdr *messages, unsigned int count,
		    int flags)
{
	return count;
}

bool __wrap_ina_batch_splices(void)
{
	return false;
}

int __wrap_pthread_create(pthread_t *thread, const pthread_attr_t *attributes,
			  void *(*run)(void *), struct worker *worker)
{
	feed_worker[worker->number] = worker;
	worker->out.singly = false;
	*thread = 0;
	return 0;
}

int __wrap_pthread_detach(pthread_t thread)
{
	return 0;
}

void __wrap_log_write(struct log_limit *limit, const char *format, ...)
{
}

void feed_start(const struct feed *feed)
{
	static struct job job = { .fast.token = TOKEN, .size = FEED_RANKS };

	wanted = *feed;
	config.sw.workers = feed->workers;
	config.sw.worker_memory_mib = 128;
	config.sw.slots = 2048;
	workers_start();
	for (u32 rank = 0; rank < FEED_RANKS; rank++) {
		struct ina_ranks one = {};

		ina_ranks_add(&one, rank);
		ina_switch_add_neighbour(&job.fast.job, &one);
		job.fast.hop[rank].addr.port = 1 + rank;
	}
	ina_switch_set_limits(&job.fast.job, 0,
			      &(struct ina_tenancy){ .quota = feed->quota },
			      feed->ps_per_byte);
	LIST_INSERT_HEAD(&jobs, &job, link);
	workers_update(&job);
	/* The first worker gets the layout, and hands it to the others. */
	worker_turn(feed_worker[0]);
}
