// SPDX-License-Identifier: GPL-2.0
/* The program on a veth's hook. See entry.h. */
#include "entry.h"

char licence[] SEC("license") = "GPL";

const volatile __u32 ifindex;

SEC("xdp.frags")
int ina_entry(struct xdp_md *ctx)
{
	__u32 *note = ingress_note();

	if (!note)
		return XDP_PASS;
	*note = ifindex;
	bpf_tail_call(ctx, &callee, 0);
	*note = 0;
	return XDP_PASS;
}
