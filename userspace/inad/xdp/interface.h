/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of inad's namespace, and XDP on those that need it. */
#ifndef INA_INAD_XDP_INTERFACE_H
#define INA_INAD_XDP_INTERFACE_H

#include <util/loop.h>

#include "choice.h"
#include "xdp.h"

enum attachment {
	XDP_NONE,
	XDP_NATIVE,
	XDP_GENERIC
};

/* What went wrong with XDP's frames on an interface. */
enum loss {
	LOSS_NONE,
	LOSS_SENT, /* those that XDP sends do not arrive */
	LOSS_SENT_FROM_CPU, /* they do from some CPUs, but not from @loss_cpu */
	LOSS_UNSEEN /* a flow's frames do not come to XDP */
};

struct interface {
	LIST_ENTRY(interface) link;
	u32 index, master, lower, flags, mtu;
	char name[IF_NAMESIZE];
	enum driver driver;
	bool bridge, bond, vlan;
	bool listed; /* in the kernel's last dump */
	bool for_host, for_switch;
	bool routed; /* some flow's peers were reached by it */
	u64 used_at; /* when a flow last had its fast path here */
	enum loss loss;
	u32 loss_cpu;
	u64 lost_at;
	enum attachment attachment;
	int xdp_link;
	char reason[INA_REASON_BYTES]; /* why it is not attached as wanted */
};

LIST_HEAD(interface_list, interface);
extern struct interface_list interfaces;

/* Reads the list from the kernel, and sets @listed in each entry. 0 or -errno. */
int interfaces_dump(void);
struct interface *interface_at(u32 index);
struct interface *interface_named(const char *name);

/* The driver and offloads of @interface, or of its slaves if it is a bond. */
struct xdp_facts interface_facts(const struct interface *interface);
/* What fast_path = auto does there. */
struct xdp_choice interface_choice(const struct interface *interface);
/* LOSS_NONE ends an earlier one. An unknown @index is ignored. */
void interface_note_loss(u32 index, enum loss loss, u32 cpu);
/* The loss that was noted lately, if any. */
enum loss interface_loss(const struct interface *interface);
void interfaces_forget_losses(void);
/* The one that holds XDP for @index: its bond, or itself. May be NULL. */
struct interface *interface_holding(u32 index);
bool interface_is_bridge(u32 index);
/* Whether its frames carry a tag on the wire, which XDP's below it would lack. */
bool interface_is_tagged(u32 index);
/* Whether the switch can take and send frames there in XDP. */
bool interface_merges(u32 index);

#endif /* INA_INAD_XDP_INTERFACE_H */
