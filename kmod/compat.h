/* SPDX-License-Identifier: GPL-2.0 */
/*
 * All that differs between kernels. The rest is written for the newest. Kbuild
 * defines each INA_HAVE_ macro by what the kernel's headers declare.
 */
#ifndef INA_KMOD_COMPAT_H
#define INA_KMOD_COMPAT_H

#include <linux/hrtimer.h>
#include <linux/mm.h>
#include <linux/netdevice.h>
#include <linux/workqueue.h>
#include <net/genetlink.h>
#include <net/udp_tunnel.h>

#ifndef INA_HAVE_GENL_ATTR_CHECK
#error "ina.ko needs the networking of Linux 6.1 or later, which these headers lack"
#endif

#ifndef INA_HAVE_WQ_PERCPU
#define WQ_PERCPU 0
#endif

#ifndef INA_HAVE_VM_FLAGS_SET
#define vm_flags_set(vma, flags) ((vma)->vm_flags |= (flags))
#endif

#ifndef GENL_MCAST_CAP_NET_ADMIN
#define GENL_MCAST_CAP_NET_ADMIN GENL_UNS_ADMIN_PERM
#endif

#ifndef INA_HAVE_NETDEV_DUMMY
static inline struct net_device *ina_alloc_netdev_dummy(int unused)
{
	struct net_device *dev = kzalloc(sizeof(*dev), GFP_KERNEL);

	if (dev)
		init_dummy_netdev(dev);
	return dev;
}

#define alloc_netdev_dummy ina_alloc_netdev_dummy
#define ina_free_netdev_dummy kfree
#else
#define ina_free_netdev_dummy free_netdev
#endif

#ifndef INA_HAVE_HRTIMER_SETUP
static inline void
ina_hrtimer_setup(struct hrtimer *timer,
		  enum hrtimer_restart (*function)(struct hrtimer *),
		  clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}

#define hrtimer_setup ina_hrtimer_setup
#endif

/* The last argument of udp_tunnel_xmit_skb() and udp_tunnel6_xmit_skb(). */
#ifndef INA_HAVE_IPCB_FLAGS
#define INA_NO_IPCB_FLAGS
#else
#define INA_NO_IPCB_FLAGS , 0
#endif

#ifndef INA_HAVE_SOCKADDR_UNSIZED
#define ina_sockaddr struct sockaddr
#else
#define ina_sockaddr struct sockaddr_unsized
#endif

#endif /* INA_KMOD_COMPAT_H */
