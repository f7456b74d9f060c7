/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Hosts as users and launchers name them. */
#ifndef INA_UTIL_NET_RESOLVE_H
#define INA_UTIL_NET_RESOLVE_H

#include <core/types.h>
#include <net/if.h>

#include "udp.h"

#define INA_HOSTNAME_BYTES 256

/* Splits what ina_hostport_resolve() reads. Points @port into @text, or at NULL. */
bool ina_hostport_split(const char *text, char host[INA_HOSTNAME_BYTES],
			const char **port);

/*
 * Resolves HOST, HOST:PORT, IPV6 or [IPV6]:PORT from the setting @name. With no
 * port, that of @addr is 0.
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

/*
 * This host's addresses on interfaces that are up, the best for rank 0 first:
 * those of @ifname if it is not empty, link-local ones too, else with @nearby loopback too.
 */
u32 ina_local_addresses(const char *ifname, bool nearby, struct ina_addr *addrs,
			u32 most);

/* The first host of a Slurm list such as "n[07-09,12],m1". False if malformed. */
bool ina_hostlist_first(const char *list, char host[INA_HOSTNAME_BYTES]);

#endif /* INA_UTIL_NET_RESOLVE_H */
