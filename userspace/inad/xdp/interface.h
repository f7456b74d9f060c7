/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of inad's namespace, and XDP on those that need it. */
#ifndef INAD_INTERFACE_H
#define INAD_INTERFACE_H

#include "inad/server/loop.h"
#include "xdp.h"

enum attachment {
	XDP_NONE,
	XDP_NATIVE,
	XDP_GENERIC
};
extern const char *const attachment_names[];

struct interface {
	LIST_ENTRY(interface) link;
	u32 index, master, lower, flags, mtu;
	char name[IF_NAMESIZE];
	bool bridge, bond, vlan;
	bool listed; /* in the kernel's last dump */
	bool for_host, for_switch;
	bool routed; /* some flow's peers were reached by it */
	enum attachment attachment;
	int xdp_link;
	char reason[INA_REASON_BYTES]; /* why it is not attached as wanted */
};

LIST_HEAD(interface_list, interface);
extern struct interface_list interfaces;

/* @changed is called after changes of links and addresses. */
void interfaces_start(void (*changed)(void));
/* Reads the interfaces again, and attaches and detaches as the config says. */
void interfaces_refresh(void);
struct interface *interface_at(u32 index);
struct interface *interface_named(const char *name);

/* Attaches the fast path, unless it is there. Returns NULL, or why it is not. */
const char *interface_serve_host(u32 index);
/* Takes the fast path off the interfaces that only flows had brought it to. */
void interfaces_release_host(void);
bool interface_is_bridge(u32 index);
/* Whether its frames carry a tag on the wire, which XDP's below it would lack. */
bool interface_is_tagged(u32 index);
/* Whether the switch can take and send frames there in XDP. */
bool interface_merges(u32 index);

/* attach.c */
/* A failure leaves its reason in @interface. */
void interface_attach(struct interface *interface);
void interface_detach(struct interface *interface);
/* Notices that the kernel has severed its link. */
void interface_check_link(struct interface *interface);
/* Takes over the pin link_@name of an earlier inad, or removes it. */
void interface_adopt_link(const char *name);

#endif /* INAD_INTERFACE_H */
