/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The interfaces of inad's namespace, and what is known about XDP on each. */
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
	bool routed; /* a flow has reached its peers through it */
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

/**
 * interface_at() - find an interface by its index
 * @index: an ifindex
 *
 * Return: the interface, or NULL.
 */
struct interface *interface_at(u32 index);

/**
 * interface_named() - find an interface by its name
 * @name: such as "eth0"
 *
 * Return: the interface, or NULL.
 */
struct interface *interface_named(const char *name);

/* The driver and offloads of @interface, or of its slaves if it is a bond. */
struct xdp_facts interface_facts(const struct interface *interface);

/**
 * interface_choice() - apply the rule of fast_path = auto
 * @interface: its offloads are read anew
 *
 * Return: which messages should go by XDP there.
 */
struct xdp_choice interface_choice(const struct interface *interface);

/**
 * interface_note_loss() - record that XDP's frames are lost, for reports
 * @index: an ifindex; an unknown one is ignored
 * @loss: LOSS_NONE clears an earlier one
 * @cpu: for LOSS_SENT_FROM_CPU
 */
void interface_note_loss(u32 index, enum loss loss, u32 cpu);

/**
 * interface_loss() - read what interface_note_loss() recorded
 * @interface: on which XDP is attached
 *
 * Return: the loss if it is at most ten minutes old, or else LOSS_NONE.
 */
enum loss interface_loss(const struct interface *interface);

/**
 * interfaces_forget_losses() - clear the recorded losses of all interfaces
 */
void interfaces_forget_losses(void);

/* The interface that XDP is attached to for @index: its bond, or itself. May be NULL. */
struct interface *interface_holding(u32 index);

/**
 * interface_is_bridge() - check for a bridge
 * @index: an ifindex
 *
 * Return: false also for an unknown interface.
 */
bool interface_is_bridge(u32 index);

/**
 * interface_is_tagged() - check whether an interface's frames have a VLAN tag
 * @index: an ifindex
 *
 * Return: true if they do. Frames that XDP sends on the device below would lack it.
 */
bool interface_is_tagged(u32 index);

/**
 * interface_merges() - check whether the switch runs in XDP on an interface
 * @index: an ifindex
 *
 * Return: true if it is a switch port with native XDP.
 */
bool interface_merges(u32 index);

#endif /* INA_INAD_XDP_INTERFACE_H */
