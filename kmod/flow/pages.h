/* SPDX-License-Identifier: GPL-2.0 */
/* A flow's memory: the module's own, or a BPF array that it shares with XDP. */
#ifndef INA_KMOD_FLOW_PAGES_H
#define INA_KMOD_FLOW_PAGES_H

#include "sock.h"

/**
 * ina_pages_get() - allocate a flow's memory, and charge its user
 * @isk: the AF_INA socket
 *
 * Done even if inad's memory will replace it: in connect() it can be charged to
 * the caller, and can fail before the other ranks count on this one.
 *
 * Context: in connect(); takes ina_mutex.
 * Return: 0 or a negative errno.
 */
int ina_pages_get(struct ina_sock *isk);

/**
 * ina_pages_put() - drop a reference to a flow's memory; the last frees it
 * @isk: the AF_INA socket
 *
 * Context: may sleep; takes ina_mutex.
 */
void ina_pages_put(struct ina_sock *isk);

/**
 * ina_pages_free() - unmap and free, or unpin, a set of pages
 * @pages: may be empty or partly made; is left empty
 *
 * Context: may sleep.
 */
void ina_pages_free(struct ina_pages *pages);

/**
 * ina_pages_pin() - pin and map the BPF array that the caller offers
 * @pages: empty; ina_pages_free() must follow, even if this fails
 * @address: of the caller's mapping
 * @ring_bytes: of the flow that it is for
 * @extack: gets the reason for a failure
 *
 * Context: may sleep for long, so without ina_mutex.
 * Return: 0 or a negative errno.
 */
int ina_pages_pin(struct ina_pages *pages, u64 address, u32 ring_bytes,
		  struct netlink_ext_ack *extack);

/**
 * ina_mmap() - map a flow's ring, and none of its state, into the caller
 * @file: the socket's; a mapping holds it, and so the pages
 * @sock: the socket
 * @vma: must be shared
 *
 * Context: takes isk->lock, but not lock_sock().
 * Return: 0 or a negative errno.
 */
int ina_mmap(struct file *file, struct socket *sock,
	     struct vm_area_struct *vma);

#endif /* INA_KMOD_FLOW_PAGES_H */
