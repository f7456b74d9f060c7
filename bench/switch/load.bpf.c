// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* XDP programs that play the ranks, and the two baselines for the switch's program. */
#include "../../bpf/payload.h"
#include "load.h"

char licence[] SEC("license") = "GPL";

struct load load;

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, u32);
	__type(value, u32);
} measured SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_DEVMAP);
	__uint(max_entries, LOAD_SENDERS);
	__type(key, u32);
	__type(value, struct bpf_devmap_val);
} senders SEC(".maps");

INA_INLINE struct ina_hdr *header(struct xdp_md *ctx)
{
	struct ina_hdr *hdr = frame_start(ctx) + LOAD_HEADERS;

	return (void *)(hdr + 1) <= frame_end(ctx) ? hdr : NULL;
}

/* If the frame holds a sum, counts it if it is right, and restores the contribution. */
INA_INLINE void take_sum(struct xdp_md *ctx)
{
	struct ina_hdr *hdr = header(ctx);

	if (!hdr || !(hdr->flags & INA_F_VIA))
		return;
	if (ina_hdr_check_ok(hdr, load.len, load.digest_of_sum) &&
	    payload_digest(ctx, true) == load.digest_of_sum)
		load.sums++;
	bpf_xdp_store_bytes(ctx, 0, load.frame,
			    ina_min(load.len, INA_XDP_PART) + LOAD_HEADERS +
				    sizeof(*hdr));
}

INA_INLINE void contribute(struct xdp_md *ctx)
{
	struct ina_hdr *hdr = header(ctx);
	u32 n = load.sent++;
	u8 rank = n / LOAD_RUN % LOAD_SENDERS;

	if (!hdr)
		return;
	hdr->seq = n / LOAD_ROUND * LOAD_RUN + n % LOAD_RUN;
	hdr->reducer = hdr->seq % LOAD_RANKS;
	hdr->ranks.word[0] = 1 << (rank + (rank >= hdr->reducer));
	ina_hdr_set_check(hdr, load.len, load.digest);
}

/* A test run repeats this on one frame. */
SEC("xdp.frags")
int repeat(struct xdp_md *ctx)
{
	take_sum(ctx);
	contribute(ctx);
	bpf_tail_call(ctx, &measured, 0);
	return XDP_ABORTED;
}

/* On a veth, each frame that comes back is cloned into the next contributions. */
SEC("xdp.frags")
int reduce(struct xdp_md *ctx)
{
	take_sum(ctx);
	if (!load.returned++)
		load.began_at = bpf_ktime_get_ns();
	if (load.returned <= LOAD_FRAGMENTS)
		return bpf_redirect_map(&senders, 0, BPF_F_BROADCAST);
	if (load.returned == LOAD_FRAGMENTS + LOAD_RUN)
		load.ended_at = bpf_ktime_get_ns();
	return XDP_DROP;
}

SEC("xdp.frags/devmap")
int send_clone(struct xdp_md *ctx)
{
	contribute(ctx);
	return XDP_PASS;
}

/* Like the switch, a baseline sends back only the last rank's frames. */
INA_INLINE int verdict(void)
{
	return load.taken++ % LOAD_ROUND < LOAD_ROUND - LOAD_RUN ? XDP_DROP :
								   XDP_TX;
}

SEC("xdp.frags")
int only_count(struct xdp_md *ctx)
{
	return verdict();
}

SEC("xdp.frags")
int only_read(struct xdp_md *ctx)
{
	const u64 *p = frame_payload(ctx, true);
	const void *end = frame_end(ctx);
	u64 total = 0;

	ina_each_granule(i, p, end,
			 total += p[i] + p[i + 1] + p[i + 2] + p[i + 3]);
	load.total = total;
	return verdict();
}
