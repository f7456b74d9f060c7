// SPDX-License-Identifier: GPL-2.0
/*
 * The XDP programs. An interface has one hook, so there is a program for each role
 * that a machine can have: host, switch, or both. All take frames of several
 * buffers, so that they attach at any MTU. The switch leaves such frames to inad's
 * workers, since the kernel cannot broadcast them.
 *
 *	host.h, flow.h		a host's fast path
 *	switch.h, copy.h	the switch, and the copies of its results
 *	joins.h			what the switch learns from inad's joins
 *	frame.h, payload.h	headers, and loops over payloads
 *	work.h			per-CPU scratch space
 *	entry.h			a veth's entry program
 *
 * A flow and a slot each have a lock (lock.h). A program tries it a bounded number
 * of times, and passes the packet on if it stays busy.
 *
 * May use: xdp.
 */
#include "copy.h"
#include "entry.h"
#include "host.h"
#include "switch.h"

char licence[] SEC("license") = "GPL";

INA_INLINE int decide(struct xdp_md *ctx, u32 ifindex, bool is_host,
		      bool is_switch)
{
	struct work *work = map_entry(&works, 0);

	if (!work || !frame_parse(ctx, &work->frame))
		return XDP_PASS;
	work->frame.link.ifindex = ifindex;
	if (is_switch && work->frame.to.port == settings.switch_port)
		return payload_is_direct(ctx, &work->frame) ?
			       switch_frame(ctx, work) :
			       XDP_PASS;
	if (is_switch && work->frame.to.port == settings.join_port)
		return join_frame(ctx, work);
	return is_host ? host_frame(ctx, work) : XDP_PASS;
}

INA_INLINE int dispatch(struct xdp_md *ctx, bool is_host, bool is_switch)
{
	u32 ifindex = ingress_take(ctx);
	int verdict = decide(ctx, ifindex, is_host, is_switch);

	return is_switch && verdict == XDP_TX ? switch_transmit(ifindex) :
						verdict;
}

SEC("xdp.frags")
int ina_host(struct xdp_md *ctx)
{
	return dispatch(ctx, true, false);
}

SEC("xdp.frags")
int ina_switch(struct xdp_md *ctx)
{
	return dispatch(ctx, false, true);
}

SEC("xdp.frags")
int ina_both(struct xdp_md *ctx)
{
	return dispatch(ctx, true, true);
}

SEC("xdp.frags/devmap")
int ina_copy(struct xdp_md *ctx)
{
	struct work *work = map_entry(&works, 0);

	if (!copy_needs_address(ctx))
		return XDP_PASS;
	if (!work || !frame_parse(ctx, &work->frame))
		return XDP_DROP;
	frame_recall_sum(&work->frame);
	return copy_frame(ctx, work);
}

SEC("xdp.frags/cpumap")
int ina_reflect(struct xdp_md *ctx)
{
	struct work *work = map_entry(&works, 0);

	if (!work || !frame_parse(ctx, &work->frame))
		return XDP_DROP;
	return join_reflect(ctx, work);
}
