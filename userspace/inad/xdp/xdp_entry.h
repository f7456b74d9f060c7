/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Loads the program for one veth's hook. See bpf/entry.h. */
#ifndef INAD_XDP_ENTRY_H
#define INAD_XDP_ENTRY_H

#include <errno.h>
#include <fcntl.h>

#include "xdp_skeleton.h"

/**
 * xdp_entry_load() - load the entry program for one veth
 * @ifindex: of the veth
 * @ingress: the descriptor of the map of that name
 * @callee: likewise
 *
 * Return: the program's descriptor, or a negative errno.
 */
static inline int xdp_entry_load(__u32 ifindex, int ingress, int callee)
{
	struct entry_bpf *bpf = entry_bpf__open();
	int result;

	if (!bpf)
		return -errno;
	bpf->rodata->ifindex = ifindex;
	result = bpf_map__reuse_fd(bpf->maps.ingress, ingress)	     ?:
			 bpf_map__reuse_fd(bpf->maps.callee, callee) ?:
			 entry_bpf__load(bpf);
	if (!result) {
		result = fcntl(bpf_program__fd(bpf->progs.ina_entry),
			       F_DUPFD_CLOEXEC, 0);
		result = result < 0 ? -errno : result;
	}
	entry_bpf__destroy(bpf);
	return result;
}

#endif /* INAD_XDP_ENTRY_H */
