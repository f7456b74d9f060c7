/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What ina_entry shares with the program that it tail-calls.
 *
 * A veth that has GRO on does not wait for a running program when XDP is detached.
 * It clears the device in the program's context, and a read of ctx->ingress_ifindex
 * then crashes the kernel. So each veth runs an ina_entry of its own, which has the
 * index as a constant.
 */
#ifndef INA_BPF_ENTRY_H
#define INA_BPF_ENTRY_H

#include <linux/bpf.h>

#include <bpf/bpf_helpers.h>

/* The index of the veth whose frame this CPU handles, else 0. */
struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} ingress SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} callee SEC(".maps");

static __always_inline __u32 *ingress_note(void)
{
	const __u32 first = 0;

	return bpf_map_lookup_elem(&ingress, &first);
}

/*
 * The index of the frame's device. Call it once for each frame, as it clears the
 * note.
 */
static __always_inline __u32 ingress_take(const struct xdp_md *ctx)
{
	__u32 *note = ingress_note();
	__u32 ifindex = note ? *note : 0;

	/* Volatile, or the compiler may read it before the test. */
	if (!ifindex)
		return *(const volatile __u32 *)&ctx->ingress_ifindex;
	*note = 0;
	return ifindex;
}

#endif /* INA_BPF_ENTRY_H */
