/* SPDX-License-Identifier: GPL-2.0 */
/* Ethernet, IP and UDP around a packet. */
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
#include <fast/maps.h>

#define ECN_MASK 3
#define ECN_ECT0 2
#define IP_DONT_FRAGMENT 0x4000
#define HOP_LIMIT 64

#define HEADERS_V4 (ETH_HLEN + sizeof(struct iphdr) + sizeof(struct udphdr))
#define HEADERS_V6 (ETH_HLEN + sizeof(struct ipv6hdr) + sizeof(struct udphdr))

struct frame {
	struct ina_addr from, to;
	struct ina_link link; /* the way back */
	u32 size; /* of the datagram */
	bool v4, ce;
};

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__uint(max_entries, 16384);
	__type(key, struct ina_ip);
	__type(value, struct ina_link);
} neighbours SEC(".maps");

INA_INLINE void *frame_start(const struct xdp_md *ctx)
{
	return (void *)(long)ctx->data;
}

INA_INLINE void *frame_end(const struct xdp_md *ctx)
{
	return (void *)(long)ctx->data_end;
}

INA_INLINE u32 frame_headers(const struct frame *frame)
{
	return frame->v4 ? HEADERS_V4 : HEADERS_V6;
}

/* The packet's header, or NULL if the frame is too short for one. */
INA_INLINE struct ina_hdr *frame_hdr(const struct xdp_md *ctx,
				     const struct frame *frame)
{
	struct ina_hdr *hdr = frame_start(ctx) + frame_headers(frame);

	ina_opaque(hdr);
	return (void *)(hdr + 1) <= frame_end(ctx) ? hdr : NULL;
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

INA_INLINE struct udphdr *parse_v4(struct iphdr *ip, void *end,
				   struct frame *frame)
{
	if ((void *)(ip + 1) > end || ip->ihl != 5 ||
	    ip->protocol != IPPROTO_UDP ||
	    ip->frag_off & ~bpf_htons(IP_DONT_FRAGMENT))
		return NULL;
	frame->from = (struct ina_addr){ .ip = { 0, 0, bpf_htonl(0xffff),
						 ip->saddr } };
	frame->to = (struct ina_addr){ .ip = { 0, 0, bpf_htonl(0xffff),
					       ip->daddr } };
	frame->ce = (ip->tos & ECN_MASK) == ECN_MASK;
	frame->v4 = true;
	return (void *)(ip + 1);
}

INA_INLINE struct udphdr *parse_v6(struct ipv6hdr *ip, void *end,
				   struct frame *frame)
{
	if ((void *)(ip + 1) > end || ip->nexthdr != IPPROTO_UDP)
		return NULL;
	ip_copy(frame->from.ip, ip->saddr.in6_u.u6_addr32);
	ip_copy(frame->to.ip, ip->daddr.in6_u.u6_addr32);
	frame->ce = (ip->flow_lbl[0] >> 4 & ECN_MASK) == ECN_MASK;
	frame->v4 = false;
	return ina_addr_is_v4(&frame->to) ? NULL : (void *)(ip + 1);
}

/*
 * Whether the frame is a plain UDP datagram, whole in one buffer. A tagged one
 * is not: it is met again on its VLAN's device. But most NICs take the tag out
 * before XDP, so inad keeps a VLAN's flows and jobs from the devices below it.
 */
INA_INLINE bool frame_parse(const struct xdp_md *ctx, struct frame *frame)
{
	struct ethhdr *eth = frame_start(ctx);
	void *end = frame_end(ctx);
	struct udphdr *udp = NULL;

	if ((void *)(eth + 1) > end || eth->h_dest[0] & 1)
		return false;
	if (eth->h_proto == bpf_htons(ETH_P_IP))
		udp = parse_v4((void *)(eth + 1), end, frame);
	else if (eth->h_proto == bpf_htons(ETH_P_IPV6))
		udp = parse_v6((void *)(eth + 1), end, frame);
	if (!udp || (void *)(udp + 1) > end ||
	    end - (void *)udp != bpf_ntohs(udp->len))
		return false;
	frame->from.port = udp->source;
	frame->to.port = udp->dest;
	frame->size = bpf_ntohs(udp->len) - sizeof(*udp);
	ip_copy(frame->link.local.word, frame->to.ip);
	mac_copy(frame->link.remote_mac, eth->h_source);
	mac_copy(frame->link.local_mac, eth->h_dest);
	frame->link.ifindex = ctx->ingress_ifindex;
	return true;
}

/* Remembers the way back to the frame's sender. */
INA_INLINE void frame_learn(const struct frame *frame)
{
	const u32 *known = bpf_map_lookup_elem(&neighbours, frame->from.ip);
	const u32 *link = (const u32 *)&frame->link;
	u32 differ = !known;

	for (u32 i = 0; known && i < sizeof(frame->link) / 4; i++)
		differ |= known[i] ^ link[i];
	if (differ)
		bpf_map_update_elem(&neighbours, frame->from.ip, link, BPF_ANY);
}

/* Growing fails where the driver's buffer is no larger than what came. */
INA_INLINE bool frame_resize(struct xdp_md *ctx, struct frame *frame, u32 size)
{
	if (size != frame->size && bpf_xdp_adjust_tail(ctx, size - frame->size))
		return false;
	frame->size = size;
	return true;
}

INA_INLINE void address_v4(struct iphdr *ip, u32 size, const struct ina_hop *to)
{
	u64 sum = 0;

	*ip = (struct iphdr){
		.version = 4,
		.ihl = 5,
		.tos = ECN_ECT0,
		.tot_len = bpf_htons(sizeof(*ip) + size),
		.frag_off = bpf_htons(IP_DONT_FRAGMENT),
		.ttl = HOP_LIMIT,
		.protocol = IPPROTO_UDP,
	};
	ip->saddr = to->link.local.word[3];
	ip->daddr = to->addr.ip[3];
	for (u32 i = 0; i < sizeof(*ip) / 2; i++)
		sum += ((u16 *)ip)[i];
	sum = (sum & 0xffff) + (sum >> 16);
	ip->check = ~(sum + (sum >> 16));
}

INA_INLINE void address_v6(struct ipv6hdr *ip, u32 size,
			   const struct ina_hop *to)
{
	*(__be32 *)ip = bpf_htonl(6 << 28 | ECN_ECT0 << 20);
	ip->payload_len = bpf_htons(size);
	ip->nexthdr = IPPROTO_UDP;
	ip->hop_limit = HOP_LIMIT;
	ip_copy(ip->saddr.in6_u.u6_addr32, to->link.local.word);
	ip_copy(ip->daddr.in6_u.u6_addr32, to->addr.ip);
}

/*
 * Addresses the frame to @to, from the port that it came to. It has no UDP
 * checksum: the packet's own covers all that matters.
 */
__noinline int frame_address(struct xdp_md *ctx, const struct frame *frame,
			     const struct ina_hop *to)
{
	struct ethhdr *eth = frame_start(ctx);
	struct udphdr *udp;
	u32 size;

	if (!frame || !to || (void *)eth + HEADERS_V6 > frame_end(ctx) ||
	    frame->v4 != ina_addr_is_v4(&to->addr))
		return false;
	size = sizeof(*udp) + frame->size;
	mac_copy(eth->h_dest, to->link.remote_mac);
	mac_copy(eth->h_source, to->link.local_mac);
	if (frame->v4) {
		address_v4((void *)(eth + 1), size, to);
		udp = (void *)eth + HEADERS_V4 - sizeof(*udp);
	} else {
		address_v6((void *)(eth + 1), size, to);
		udp = (void *)eth + HEADERS_V6 - sizeof(*udp);
	}
	*udp = (struct udphdr){ .source = frame->to.port,
				.dest = to->addr.port,
				.len = bpf_htons(size) };
	return true;
}

#endif /* INA_BPF_FRAME_H */
