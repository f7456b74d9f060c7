/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Hosts as users and launchers name them. Any thread may call these. */
#ifndef INA_UTIL_NET_RESOLVE_H
#define INA_UTIL_NET_RESOLVE_H

#include <core/types.h>
#include <net/if.h>

#include "udp.h"

#define INA_HOSTNAME_BYTES 256

/**
 * ina_hostport_split() - split HOST, HOST:PORT, IPV6 or [IPV6]:PORT
 * @text: one of those
 * @host: gets the host
 * @port: gets a pointer into @text, or NULL
 *
 * Return: false if @text is malformed.
 */
bool ina_hostport_split(const char *text, char host[INA_HOSTNAME_BYTES],
			const char **port);

/**
 * ina_name_resolve() - pick one address of a host, alike on all hosts
 * @name: a host name or an address
 * @addr: the result, without a port: IPv4 before IPv6, and loopback last
 * @error: gets the reason for a negative errno
 *
 * Context: May sleep in the resolver.
 */
int ina_name_resolve(const char *name, struct ina_addr *addr,
		     char error[INA_ERROR_BYTES]);

/**
 * ina_hostport_resolve() - resolve rank 0's address, alike on all hosts
 * @name: the setting, for the message
 * @text: as for ina_hostport_split()
 * @addr: the result; its port is 0 if @text has none
 * @error: gets the reason for a negative errno
 *
 * Context: May sleep in the resolver.
 */
int ina_hostport_resolve(const char *name, const char *text,
			 struct ina_addr *addr, char error[INA_ERROR_BYTES]);

/**
 * ina_root_zone() - find the interface in a root address such as fe80::1%eth0
 * @ifname: left alone if INA_ROOT, or else MASTER_ADDR, names none
 * @error: gets the reason for -EINVAL
 *
 * Reads the environment, and takes no lock.
 */
int ina_root_zone(char ifname[IF_NAMESIZE], char error[INA_ERROR_BYTES]);

/**
 * ina_local_addresses() - list this host's addresses, the best for rank 0 first
 * @ifname: if not empty, only its addresses, and then link-local ones too
 * @one_netns: all ranks are in this network namespace, so loopback is best
 * @addrs: gets those of interfaces that are up
 * @most: the room in @addrs
 *
 * Return: how many there are.
 */
u32 ina_local_addresses(const char *ifname, bool one_netns,
			struct ina_addr *addrs, u32 most);

/**
 * ina_hostlist_first() - find the first host of a Slurm list
 * @list: such as "n[07-09,12],m1"
 * @host: gets its name
 *
 * Return: false if @list is malformed.
 */
bool ina_hostlist_first(const char *list, char host[INA_HOSTNAME_BYTES]);

#endif /* INA_UTIL_NET_RESOLVE_H */
