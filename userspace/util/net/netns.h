/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Telling network namespaces apart. Any thread may call these functions. */
#ifndef INA_UTIL_NET_NETNS_H
#define INA_UTIL_NET_NETNS_H

#include <linux/types.h>
#include <stdbool.h>

/* Identifies a network namespace across hosts. Ranks exchange it as it is. */
struct ina_netns_id {
	char boot_id[40];
	__u64 inode;
};

/**
 * ina_netns_id_read() - identify the calling thread's network namespace
 * @id: the result; all zeros if /proc cannot be read
 */
void ina_netns_id_read(struct ina_netns_id *id);

/**
 * ina_netns_id_equal() - compare two namespaces
 * @a: one
 * @b: the other
 *
 * Return: true if both are known and are the same.
 */
bool ina_netns_id_equal(const struct ina_netns_id *a,
			const struct ina_netns_id *b);

/**
 * ina_netns_mark() - record inad's namespace in a symbolic link beside its socket
 * @socket: the path of inad's socket
 * @here: true records the caller's namespace; false removes the link
 *
 * A rank can read the link without waiting for inad.
 *
 * Return: 0, or -1 and errno.
 */
int ina_netns_mark(const char *socket, bool here);

/**
 * ina_netns_differs() - check whether inad runs in another network namespace
 * @socket: the path of inad's socket
 *
 * Return: true if ina_netns_mark() has recorded a namespace other than the
 * caller's.
 */
bool ina_netns_differs(const char *socket);

#endif /* INA_UTIL_NET_NETNS_H */
