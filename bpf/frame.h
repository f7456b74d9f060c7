/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Ethernet, IP and UDP around a packet. A frame may lie in several buffers, and
 * its first may be empty, so headers are read and written by the helpers.
 */
#ifndef INA_BPF_FRAME_H
#define INA_BPF_FRAME_H

#include <linux/bpf.h>
#include <linux/if_ether.h>
#include <linux/in.h>
#include <linux/ip.h>
#include <linux/ipv6.h>
#include <linux/udp.h>

#include <bpf/bpf_endian.h>
#include <bpf/bpf_helpers.h>
#include <xdp/maps.h>

#define ECN_MASK 3
#define ECN_ECT0 2
#define IP_DONT_FRAGMENT 0x4000
#define HOP_LIMIT 64

#define HEADERS_V4 (ETH_HLEN + sizeof(struct iphdr) + sizeof(struct udphdr))
#define HEADERS_V6 (ETH_HLEN + sizeof(struct ipv6hdr) + sizeof(struct udphdr))

struct headers {
	u16 pad; /* aligns the IP header */
	struct ethhdr eth;
	union {
		struct {
			struct iphdr ip;
			struct udphdr udp;
		} v4;
		struct {
			struct ipv6hdr ip;
			struct udphdr udp;
		} v6;
	};
};

struct frame {
	struct ina_addr from, to;
	struct ina_link link; /* how to reach the sender */
	u32 size; /* of the datagram */
	u32 sum; /* of its 16-bit words, for the UDP checksum */
	__sum16 check; /* the UDP checksum that it came with */
	u8 dscp; /* the DSCP to send it with */
	bool v4, ce;
};

INA_INLINE void *frame_start(const struct xdp_md *ctx)
{
	return (void *)(long)ctx->data;
}

/* The end of the frame's first buffer. */
INA_INLINE void *frame_end(const struct xdp_md *ctx)
{
	return (void *)(long)ctx->data_end;
}

INA_INLINE u32 frame_headers(const struct frame *frame)
{
	return frame->v4 ? HEADERS_V4 : HEADERS_V6;
}

INA_INLINE bool frame_is_linear(const struct xdp_md *ctx,
				const struct frame *frame)
{
	return frame_end(ctx) - frame_start(ctx) ==
	       frame_headers(frame) + frame->size;
}

INA_INLINE bool ip_equal(const __be32 *a, const __be32 *b)
{
	return !((a[0] ^ b[0]) | (a[1] ^ b[1]) | (a[2] ^ b[2]) | (a[3] ^ b[3]));
}

INA_INLINE void ip_copy(__be32 *to, const __be32 *from)
{
	for (int i = 0; i < 4; i++)
		to[i] = from[i];
}

INA_INLINE void mac_copy(u8 *to, const u8 *from)
{
	for (int i = 0; i < ETH_ALEN / 2; i++)
		((u16 *)to)[i] = ((const u16 *)from)[i];
}

INA_INLINE bool parse_v4(const struct iphdr *ip, struct frame *frame)
{
	if (ip->ihl != 5 || ip->protocol != IPPROTO_UDP ||
	    ip->frag_off & ~bpf_htons(IP_DONT_FRAGMENT))
		return false;
	frame->from = (struct ina_addr){ .ip = { 0, 0, bpf_htonl(0xffff),
						 ip->saddr } };
	frame->to = (struct ina_addr){ .ip = { 0, 0, bpf_htonl(0xffff),
					       ip->daddr } };
	frame->ce = (ip->tos & ECN_MASK) == ECN_MASK;
	frame->dscp = ip->tos >> 2;
	frame->v4 = true;
	return true;
}

INA_INLINE bool parse_v6(const struct ipv6hdr *ip, struct frame *frame)
{
	if (ip->nexthdr != IPPROTO_UDP)
		return false;
	ip_copy(frame->from.ip, ip->saddr.in6_u.u6_addr32);
	ip_copy(frame->to.ip, ip->daddr.in6_u.u6_addr32);
	frame->ce = (ip->flow_lbl[0] >> 4 & ECN_MASK) == ECN_MASK;
	frame->dscp = ip->priority << 2 | ip->flow_lbl[0] >> 6;
	frame->v4 = false;
	return !ina_addr_is_v4(&frame->to);
}

/*
 * Parses the frame, and returns whether it is a plain UDP datagram. A VLAN-tagged
 * one is not: XDP sees it again on the VLAN's device. But most NICs strip the tag
 * before XDP, so inad keeps a VLAN's flows and jobs from the devices below it.
 *
 * The device is left unset: before Linux 6.1.115 a devmap's program has none.
 */
INA_INLINE bool frame_parse(struct xdp_md *ctx, struct frame *frame)
{
	struct headers head;
	struct udphdr udp;

	if (bpf_xdp_load_bytes(ctx, 0, &head.eth, HEADERS_V6) ||
	    head.eth.h_dest[0] & 1)
		return false;
	if (head.eth.h_proto == bpf_htons(ETH_P_IP) &&
	    parse_v4(&head.v4.ip, frame))
		udp = head.v4.udp;
	else if (head.eth.h_proto == bpf_htons(ETH_P_IPV6) &&
		 parse_v6(&head.v6.ip, frame))
		udp = head.v6.udp;
	else
		return false;
	frame->from.port = udp.source;
	frame->to.port = udp.dest;
	frame->size = bpf_ntohs(udp.len) - sizeof(udp);
	frame->check = udp.check;
	ip_copy(frame->link.local.word, frame->to.ip);
	mac_copy(frame->link.remote_mac, head.eth.h_source);
	mac_copy(frame->link.local_mac, head.eth.h_dest);
	return bpf_xdp_get_buff_len(ctx) ==
	       (u64)frame_headers(frame) + frame->size;
}

/* Growing fails where the driver's last buffer has no room for it. */
INA_INLINE bool frame_resize(struct xdp_md *ctx, struct frame *frame, u32 size)
{
	if (size != frame->size && bpf_xdp_adjust_tail(ctx, size - frame->size))
		return false;
	frame->size = size;
	return true;
}

/* Folds a sum of 32-bit words into the Internet checksum's 16 bits. */
INA_INLINE u16 sum_fold(u64 sum)
{
	sum = (u32)sum + (sum >> 32);
	sum = (u16)sum + (sum >> 16);
	sum = (u16)sum + (sum >> 16);
	return sum + (sum >> 16);
}

INA_INLINE u64 sum_words(const void *words, u32 count)
{
	u64 sum = 0;

	ina_unrolled for (u32 i = 0; i < count; i++)
		sum += ((const u32 *)words)[i];
	return sum;
}

/*
 * The sum of the pseudo-header and the UDP header. The ::ffff prefix of a mapped
 * IPv4 address adds nothing to it.
 */
INA_INLINE u16 sum_headers(const __be32 *from, __be16 from_port,
			   const struct ina_addr *to, u32 size)
{
	return sum_fold(sum_words(from, 4) + sum_words(to->ip, 4) + from_port +
			to->port + bpf_htons(IPPROTO_UDP) +
			2 * (u64)bpf_htons(sizeof(struct udphdr) + size));
}

INA_INLINE __sum16 frame_check(const struct frame *frame, u16 headers)
{
	return (u16)~sum_fold((u64)frame->sum + headers) ?: 0xffff;
}

INA_INLINE u16 frame_sum_as_it_came(const struct frame *frame)
{
	return sum_headers(frame->from.ip, frame->from.port, &frame->to,
			   frame->size);
}

INA_INLINE bool frame_store_check(struct xdp_md *ctx, const struct frame *frame,
				  __sum16 check)
{
	return !bpf_xdp_store_bytes(ctx, frame_headers(frame) - sizeof(check),
				    &check, sizeof(check));
}

/* Recovers frame->sum from the UDP checksum, which must be right. */
INA_INLINE void frame_recall_sum(struct frame *frame)
{
	frame->sum = (u16)~frame->check + (u16)~frame_sum_as_it_came(frame);
}

INA_INLINE void address_v4(struct iphdr *ip, u32 size, u8 tos,
			   const struct ina_hop *to)
{
	*ip = (struct iphdr){
		.version = 4,
		.ihl = 5,
		.tos = tos,
		.tot_len = bpf_htons(sizeof(*ip) + size),
		.frag_off = bpf_htons(IP_DONT_FRAGMENT),
		.ttl = HOP_LIMIT,
		.protocol = IPPROTO_UDP,
	};
	ip->saddr = to->link.local.word[3];
	ip->daddr = to->addr.ip[3];
	ip->check = ~sum_fold(sum_words(ip, sizeof(*ip) / 4));
}

INA_INLINE void address_v6(struct ipv6hdr *ip, u32 size, u8 tos,
			   const struct ina_hop *to)
{
	*(__be32 *)ip = bpf_htonl(6 << 28 | tos << 20);
	ip->payload_len = bpf_htons(size);
	ip->nexthdr = IPPROTO_UDP;
	ip->hop_limit = HOP_LIMIT;
	ip_copy(ip->saddr.in6_u.u6_addr32, to->link.local.word);
	ip_copy(ip->daddr.in6_u.u6_addr32, to->addr.ip);
}

/*
 * Addresses the frame to @to, from the port that it came to. The packet has a
 * checksum of its own, but GRO joins only datagrams that have UDP's too.
 */
__noinline int frame_address(struct xdp_md *ctx, const struct frame *frame,
			     const struct ina_hop *to)
{
	struct headers head __attribute__((__aligned__(8)));
	struct udphdr udp;
	u32 size;
	u8 tos;

	if (!frame || !to || frame->v4 != ina_addr_is_v4(&to->addr))
		return false;
	size = sizeof(udp) + frame->size;
	tos = frame->dscp << 2 | ECN_ECT0;
	udp.source = frame->to.port;
	udp.dest = to->addr.port;
	udp.len = bpf_htons(size);
	udp.check =
		frame_check(frame, sum_headers(to->link.local.word, udp.source,
					       &to->addr, frame->size));
	mac_copy(head.eth.h_dest, to->link.remote_mac);
	mac_copy(head.eth.h_source, to->link.local_mac);
	if (frame->v4) {
		head.eth.h_proto = bpf_htons(ETH_P_IP);
		address_v4(&head.v4.ip, size, tos, to);
		head.v4.udp = udp;
		return !bpf_xdp_store_bytes(ctx, 0, &head.eth, HEADERS_V4);
	}
	head.eth.h_proto = bpf_htons(ETH_P_IPV6);
	address_v6(&head.v6.ip, size, tos, to);
	head.v6.udp = udp;
	return !bpf_xdp_store_bytes(ctx, 0, &head.eth, HEADERS_V6);
}

#endif /* INA_BPF_FRAME_H */
