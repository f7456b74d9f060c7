/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Finds out why frames that XDP sends or should receive are silently dropped. */
#ifndef INA_TOOLS_OPERATE_DOCTOR_XDP_LOSS_H
#define INA_TOOLS_OPERATE_DOCTOR_XDP_LOSS_H

#include <linux/bpf.h>

#include "finding.h"

/* A network interface, as rtnetlink describes it. */
struct link {
	const char *name;
	u32 index, mtu, flags;
	u32 program; /* the id of its XDP program, or 0 */
	bool veth, enslaved;
	u32 peer; /* the index of a veth's other end, in that end's namespace */
	char program_name[BPF_OBJ_NAME_LEN];
};

/* Adds a finding, and returns true, if XDP's frames on @link were or would be lost. */
bool check_losses(struct doctor *doctor, const struct link *link,
		  bool wants_xdp);

#endif /* INA_TOOLS_OPERATE_DOCTOR_XDP_LOSS_H */
