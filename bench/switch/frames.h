/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Frames for BPF_PROG_TEST_RUN. Nothing here touches an interface. */
#ifndef INA_BENCH_SWITCH_FRAMES_H
#define INA_BENCH_SWITCH_FRAMES_H

#include <bpf/bpf.h>
#include <xdp/maps.h>

#include <inad/xdp/xdp_skeleton.h>

#define TEST_SLOTS 2048 /* as inad has by default */
#define SWITCH_NODE 250
#define SWITCH_PORT 23000
#define JOIN_PORT 23001
#define PAYLOAD 1376
#define INGRESS 1 /* where test runs arrive */

/* Node n has an address of each family, and a MAC, that end in n. */
struct datagram {
	struct ina_addr from, to;
	u8 from_mac, to_mac;
	u8 ecn, dscp;
	u32 size;
	struct ina_packet packet;
};

struct wire {
	u32 size;
	u8 byte[9216];
};

/*
 * Loads the programs with these names, once for all cases. False only without
 * the privilege; a verifier's refusal ends the test.
 */
bool load_programs(const char *first, const char *second);
extern struct ina_bpf *programs;
/* The descriptor of an ina_entry for @ifindex that calls @program. */
int load_entry(u32 ifindex, const struct bpf_program *program);
/* If not 0, a frame's first buffer holds only so many bytes. Needs Linux 6.18. */
extern u32 linear_bytes;

struct ina_addr node_addr(u8 node, u16 port, bool v4);
struct ina_link node_link(u8 node, u8 local, u32 ifindex, bool v4);
/* Fills @len bytes of payload with 32-bit @word, and seals the packet. */
void fill_datagram(struct datagram *datagram, u32 word, u32 len);
bool payload_is(const void *payload, u32 word, u32 len);

void build_frame(struct wire *wire, const struct datagram *datagram);
/* False unless its IP and UDP headers are right in every field. */
bool parse_frame(const struct wire *wire, struct datagram *datagram);
/* Returns the verdict, and leaves the frame as the program did. */
int run_frame(const struct bpf_program *program, struct wire *wire);
/*
 * Builds a frame, runs @program on it, and parses the result into @datagram. An
 * unparsable frame gives XDP_ABORTED, unless it is redirected.
 */
int run_datagram(const struct bpf_program *program, struct datagram *datagram);

#endif /* INA_BENCH_SWITCH_FRAMES_H */
