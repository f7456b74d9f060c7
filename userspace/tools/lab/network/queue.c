// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The queue of a shaped link is a tbf qdisc, unless it must mark packets that
 * wait too long. Not every kernel has RED, so the delay line then does the
 * shaping, with queue_admit().
 */
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <sys/param.h>

#include "queue.h"

#define QUEUE_PACKETS 512
#define QUEUE_MS 10
#define BURST_BYTES_MIN 32000
/* A burst bypasses the queue limit, so a lab with --queue gets a small one. */
#define SHALLOW_BURST_PACKETS 2
#define SHALLOW_BURST_US 250

static uint64_t limit_bytes(const struct lab_config *config, uint64_t rate)
{
	uint64_t frame = config->mtu + ETH_HLEN;

	if (config->queue)
		return config->queue * frame;
	return MAX(QUEUE_PACKETS * frame, rate / 8000 * QUEUE_MS);
}

static uint64_t burst_bytes(const struct lab_config *config, uint64_t rate)
{
	if (config->queue)
		return MAX(SHALLOW_BURST_PACKETS * (config->mtu + ETH_HLEN),
			   rate / 8000 * SHALLOW_BURST_US / 1000);
	return MAX(BURST_BYTES_MIN, rate / 8000 * LAB_BURST_US / 1000);
}

void queue_add_qdisc(const struct lab_config *config, const struct link *link,
		     uint64_t rate)
{
	link_shape(link, rate, burst_bytes(config, rate),
		   limit_bytes(config, rate));
}

/* Updates the checksum by RFC 1624. */
static void mark_ipv4(struct iphdr *ip)
{
	uint8_t tos = ip->tos | IPTOS_ECN_CE;
	uint32_t sum = (uint16_t)~ntohs(ip->check) + tos - ip->tos;

	ip->tos = tos;
	ip->check = htons(~(sum + (sum >> 16)));
}

/* Sets the congestion mark of a packet that allows ECN. */
static void mark(struct ether_header *frame, unsigned int size)
{
	struct ip6_hdr *ip6 = (void *)(frame + 1);
	struct iphdr *ip = (void *)(frame + 1);
	uint32_t ecn6 = htonl(IPTOS_ECN_MASK << 20);

	if (size < sizeof(*frame) + sizeof(*ip))
		return;
	if (frame->ether_type == htons(ETH_P_IP) && IPTOS_ECN(ip->tos))
		mark_ipv4(ip);
	else if (frame->ether_type == htons(ETH_P_IPV6) && ip6->ip6_flow & ecn6)
		ip6->ip6_flow |= ecn6;
}

uint64_t queue_admit(const struct lab_config *config, struct queue *queue,
		     void *frame, unsigned int size, uint64_t now)
{
	uint64_t wait = queue->idle_at - MIN(queue->idle_at, now);
	double byte_ns = 8e9 / queue->rate;

	if (wait / byte_ns > limit_bytes(config, queue->rate))
		return 0;
	if (wait > config->ecn_wait_ns)
		mark(frame, size);
	queue->idle_at = now + wait + (uint64_t)(size * byte_ns);
	return queue->idle_at;
}
