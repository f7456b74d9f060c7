// SPDX-License-Identifier: GPL-2.0
/*
 * The XDP programs. An interface has one hook, so there is a program for each
 * role that a machine can have. All take frames of several buffers, so that
 * they attach at any MTU. The switch leaves those to inad's workers, since the
 * kernel cannot broadcast them.
 */
#include "host.h"
#include "switch.h"

char licence[] SEC("license") = "GPL";

INA_INLINE int dispatch(struct xdp_md *ctx, bool is_host, bool is_switch)
{
	struct work *work = map_entry(&works, 0);

	if (!work || !frame_parse(ctx, &work->frame))
		return XDP_PASS;
	if (is_switch && work->frame.to.port == settings.switch_port)
		return payload_is_direct(ctx, &work->frame) ?
			       switch_frame(ctx, work) :
			       XDP_PASS;
	if (is_switch && work->frame.to.port == settings.join_port)
		frame_learn(&work->frame);
	else if (is_host)
		return host_frame(ctx, work);
	return XDP_PASS;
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

	if (!work || !frame_parse(ctx, &work->frame))
		return XDP_DROP;
	frame_recall_sum(&work->frame);
	return copy_frame(ctx, work);
}
