// SPDX-License-Identifier: GPL-2.0
/* Loading and unloading. Every socket holds the module until its flow ends. */
#include <linux/module.h>

#include "compat.h"
#include "flow/receive.h"
#include "jobs.h"
#include "netlink/family.h"
#include "sock.h"
#include "socket/socket.h"
#include "sysfs.h"

static int __init ina_init(void)
{
	int err;

	ina_workqueue = alloc_workqueue("ina", WQ_PERCPU, 0);
	if (!ina_workqueue)
		return -ENOMEM;
	err = ina_receive_init();
	if (err)
		goto no_receive;
	err = ina_jobs_init();
	if (err)
		goto no_jobs;
	err = ina_netlink_init();
	if (err)
		goto no_netlink;
	err = ina_sysfs_init();
	if (err)
		goto no_sysfs;
	err = ina_socket_init();
	if (!err)
		return 0;

	ina_sysfs_exit();
no_sysfs:
	ina_netlink_exit();
no_netlink:
	ina_jobs_exit();
no_jobs:
	ina_receive_exit();
no_receive:
	destroy_workqueue(ina_workqueue);
	return err;
}

static void __exit ina_exit(void)
{
	/* The work that freed the last socket may not have returned yet. */
	destroy_workqueue(ina_workqueue);
	ina_socket_exit();
	ina_sysfs_exit();
	ina_netlink_exit();
	ina_jobs_exit();
	ina_receive_exit();
}

module_init(ina_init);
module_exit(ina_exit);

MODULE_DESCRIPTION("AF_INA sockets: allreduce with in-network aggregation");
MODULE_LICENSE("GPL");
