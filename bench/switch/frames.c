// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "frames.h"

#include <arpa/inet.h>
#include <inad/xdp/xdp_context.h>
#include <inad/xdp/xdp_entry.h>
#include <net/ethernet.h>
#include <netinet/ip.h>
#include <netinet/ip6.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <unistd.h>

struct ina_bpf *programs;
u32 linear_bytes;

bool load_programs(const char *first, const char *second)
{
	u32 per_slot = ina_traces_per_slot(TEST_SLOTS);
	struct bpf_program *program;

	if (geteuid())
		return false;
	programs = ina_bpf__open();
	if (!programs)
		exit(1);
	programs->rodata->settings = (struct ina_fast_settings){
		TEST_SLOTS, per_slot, htons(SWITCH_PORT), htons(JOIN_PORT), 0
	};
	bpf_map__set_max_entries(programs->maps.slots, TEST_SLOTS);
	bpf_map__set_max_entries(programs->maps.traces, TEST_SLOTS * per_slot);
	bpf_object__for_each_program(program, programs->obj)
		bpf_program__set_autoload(
			program,
			!strcmp(bpf_program__name(program), first) ||
				!strcmp(bpf_program__name(program), second));
	if (xdp_context_adapt(programs->obj) || ina_bpf__load(programs))
		exit(1);
	return true;
}

int load_entry(u32 ifindex, const struct bpf_program *program)
{
	int callee = bpf_map__fd(programs->maps.callee);
	int fd = bpf_program__fd(program);

	return bpf_map_update_elem(callee, &(u32){ 0 }, &fd, BPF_ANY) ?:
		       xdp_entry_load(ifindex,
				      bpf_map__fd(programs->maps.ingress),
				      callee);
}

struct ina_addr node_addr(u8 node, u16 port, bool v4)
{
	return (struct ina_addr){
		.ip = { v4 ? 0 : htonl(0xfd000000), 0, v4 ? htonl(0xffff) : 0,
			htonl(0xc0000200 | node) },
		.port = htons(port),
	};
}

struct ina_link node_link(u8 node, u8 local, u32 ifindex, bool v4)
{
	struct ina_addr addr = node_addr(local, 0, v4);
	struct ina_link link = { .ifindex = ifindex,
				 .remote_mac = { 2, 0, 0, 0, 0, node },
				 .local_mac = { 2, 0, 0, 0, 0, local } };

	memcpy(link.local.word, addr.ip, sizeof(addr.ip));
	return link;
}

void fill_datagram(struct datagram *datagram, u32 word, u32 len)
{
	for (u32 i = 0; i < len / 8; i++)
		datagram->packet.payload[i] = (u64)word << 32 | word;
	datagram->size = ina_packet_set_check(&datagram->packet, len);
}

bool payload_is(const void *payload, u32 word, u32 len)
{
	for (u32 i = 0; i < len / 4; i++)
		if (((const u32 *)payload)[i] != word)
			return false;
	return true;
}

static void put(struct wire *wire, const void *data, u32 size)
{
	memcpy(wire->byte + wire->size, data, size);
	wire->size += size;
}

static void put_v4(struct wire *wire, const struct datagram *datagram, u32 size)
{
	struct iphdr ip = { .version = 4,
			    .ihl = 5,
			    .tos = datagram->dscp << 2 | datagram->ecn,
			    .tot_len = htons(sizeof(ip) + size),
			    .frag_off = htons(IP_DF),
			    .ttl = 64,
			    .protocol = IPPROTO_UDP,
			    .saddr = datagram->from.ip[3],
			    .daddr = datagram->to.ip[3] };
	u16 half[sizeof(ip) / 2];
	u32 sum = 0;

	memcpy(half, &ip, sizeof(ip));
	for (u32 i = 0; i < sizeof(ip) / 2; i++)
		sum += half[i];
	ip.check = ~(sum % 0xffff ?: 0xffff);
	put(wire, &ip, sizeof(ip));
}

static void put_v6(struct wire *wire, const struct datagram *datagram, u32 size)
{
	struct ip6_hdr ip = {};

	ip.ip6_flow =
		htonl(6 << 28 | datagram->dscp << 22 | datagram->ecn << 20);
	ip.ip6_plen = htons(size);
	ip.ip6_nxt = IPPROTO_UDP;
	ip.ip6_hlim = 64;
	memcpy(&ip.ip6_src, datagram->from.ip, sizeof(ip.ip6_src));
	memcpy(&ip.ip6_dst, datagram->to.ip, sizeof(ip.ip6_dst));
	put(wire, &ip, sizeof(ip));
}

/* The sum starts at the IP addresses, just before UDP. INA_PKT_WAKE has no checksum. */
static void put_udp_check(struct wire *wire, u32 udp_at, bool v4)
{
	u32 sum = IPPROTO_UDP + wire->size - udp_at;
	u8 *byte = wire->byte;

	if (byte[udp_at + sizeof(struct udphdr)] == INA_PKT_WAKE)
		return;
	for (u32 i = udp_at - (v4 ? 8 : 32); i < wire->size; i++)
		sum += i % 2 ? byte[i] : byte[i] << 8;
	sum = 0xffff - sum % 0xffff;
	byte[udp_at + 6] = sum >> 8;
	byte[udp_at + 7] = sum;
}

void build_frame(struct wire *wire, const struct datagram *datagram)
{
	bool v4 = ina_addr_is_v4(&datagram->to);
	struct ether_header eth = { { 2, 0, 0, 0, 0, datagram->to_mac },
				    { 2, 0, 0, 0, 0, datagram->from_mac },
				    htons(v4 ? ETHERTYPE_IP : ETHERTYPE_IPV6) };
	struct udphdr udp = { .source = datagram->from.port,
			      .dest = datagram->to.port,
			      .len = htons(sizeof(udp) + datagram->size) };

	wire->size = 0;
	put(wire, &eth, sizeof(eth));
	(v4 ? put_v4 : put_v6)(wire, datagram, ntohs(udp.len));
	put(wire, &udp, sizeof(udp));
	put(wire, &datagram->packet, datagram->size);
	put_udp_check(wire, wire->size - ntohs(udp.len), v4);
}

bool parse_frame(const struct wire *wire, struct datagram *datagram)
{
	const u8 *ip = wire->byte + ETHER_HDR_LEN;
	bool v4 = ip[0] >> 4 == 4;
	const u8 *udp = ip + (v4 ? 20 : 40);
	struct wire again;

	datagram->to_mac = wire->byte[5];
	datagram->from_mac = wire->byte[11];
	datagram->ecn = (v4 ? ip[1] : ip[1] >> 4) & 3;
	datagram->dscp = v4 ? ip[1] >> 2 : (ip[0] & 15) << 2 | ip[1] >> 6;
	datagram->from = node_addr(ip[v4 ? 15 : 23], udp[0] << 8 | udp[1], v4);
	datagram->to = node_addr(ip[v4 ? 19 : 39], udp[2] << 8 | udp[3], v4);
	datagram->size = wire->byte + wire->size - udp - 8;
	memcpy(&datagram->packet, udp + 8, datagram->size);
	build_frame(&again, datagram);
	return !memcmp(again.byte, wire->byte, wire->size);
}

int run_frame(const struct bpf_program *program, struct wire *wire)
{
	LIBBPF_OPTS(bpf_test_run_opts, run, .data_in = wire->byte,
		    .data_size_in = wire->size, .data_out = wire->byte,
		    .data_size_out = sizeof(wire->byte));
	struct xdp_md split = { .data_end = linear_bytes };

	if (linear_bytes) {
		run.ctx_in = &split;
		run.ctx_size_in = sizeof(split);
	}
	if (bpf_prog_test_run_opts(bpf_program__fd(program), &run))
		return -1;
	wire->size = run.data_size_out;
	return run.retval;
}

int run_datagram(const struct bpf_program *program, struct datagram *datagram)
{
	struct wire wire;
	int verdict;

	build_frame(&wire, datagram);
	verdict = run_frame(program, &wire);
	if (!parse_frame(&wire, datagram) && verdict != XDP_REDIRECT)
		return XDP_ABORTED;
	return verdict;
}
