/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * ina path finds the fastest rings through the GPUs and NICs inside a host.
 * xml/ reads the host's topology, which this header describes: a tree of PCIe
 * devices under each NUMA node. A meter (meter.h, meters/) gives the rate of a
 * set of transfers, and profile.c caches those rates. search/ finds the best
 * single ring. rings.c combines rings across hosts, and report.c and
 * nccl_graph.c write the result.
 *
 * May use: plan/cluster/hostlist.
 */
#ifndef INA_PLAN_PATH_HOST_H
#define INA_PLAN_PATH_HOST_H

#include <plan/base.h>

#define PATH_NONE 0xffffU
#define PATH_PARTS_MAX 4096
#define PATH_EACH_MAX 64 /* the most GPUs, NICs or NUMA nodes */
#define PATH_XML_DEPTH_MAX 64

enum path_part_kind {
	PATH_NUMA,
	PATH_GPU,
	PATH_NIC,
	PATH_BRIDGE,
	PATH_PART_KINDS
};

extern const char *const path_kind_names[];

struct path_part {
	enum path_part_kind kind;
	u16 parent; /* a lower index; PATH_NONE for a NUMA node */
	u16 root, depth; /* its NUMA node, and how far below */
	int number; /* as Linux, nvidia-smi or NCCL count its kind */
	double gbps; /* of the link to its parent, each way */
	char bus[20]; /* "0000:3b:00.0", or empty */
	char id[12]; /* "10de:20b0", or empty */
	char interface[32]; /* a NIC's, or empty */
	bool infiniband; /* a NIC of that PCI class */
	bool rdma; /* a NIC that NCCL has numbered as an RDMA device */
	char *cpus; /* a NUMA node's, as "0-23,48-71"; or NULL */
};

struct path_host {
	struct path_part *parts;
	u32 part_count;
	/* The parts of each kind but bridges, by ascending number. */
	u16 of[PATH_BRIDGE][PATH_EACH_MAX];
	u32 count[PATH_BRIDGE];
	const char *fabric; /* "NVLink" or "xGMI" if that joins the GPUs */
	const char *assumptions[5];
	u32 assumption_count;
};

/**
 * path_host_read() - read a topology in hwloc's, NCCL's or RCCL's XML
 * @path: the file
 * @error: gets the reason for a failure
 *
 * Return: the host, or NULL.
 */
struct path_host *path_host_read(const char *path,
				 char error[PLAN_ERROR_BYTES]);

/**
 * path_host_parse() - as path_host_read(), from memory
 * @path: names @text in the error
 * @text: the XML
 * @error: gets the reason for a failure
 *
 * Return: the host, or NULL.
 */
struct path_host *path_host_parse(const char *path, const char *text,
				  char error[PLAN_ERROR_BYTES]);

/**
 * path_host_discover() - read this machine's topology with hwloc
 * @error: gets the reason for a failure
 *
 * Return: the host, or NULL.
 */
struct path_host *path_host_discover(char error[PLAN_ERROR_BYTES]);

/**
 * path_host_free() - free a topology
 * @host: may be NULL
 */
void path_host_free(struct path_host *host);

#define PATH_NAME_BYTES 24

/**
 * path_part_name() - name a part, as in "gpu3", "nic0" or "numa1"
 * @host: the host's topology
 * @part: its index
 * @name: gets the text
 *
 * Return: @name.
 */
const char *path_part_name(const struct path_host *host, u16 part,
			   char name[PATH_NAME_BYTES]);

/**
 * path_common_ancestor() - find the lowest part whose subtree holds two parts
 * @host: the host's topology
 * @a: one part
 * @b: the other
 *
 * Return: its index, or PATH_NONE if they are under different NUMA nodes.
 */
u16 path_common_ancestor(const struct path_host *host, u16 a, u16 b);

/**
 * path_distance() - count the links between two parts
 * @host: the host's topology
 * @a: one part
 * @b: the other
 *
 * Return: the count. Crossing between NUMA nodes counts for more than any path
 * within one.
 */
u32 path_distance(const struct path_host *host, u16 a, u16 b);

/**
 * path_nearest_nic() - choose a GPU's NIC: the fastest, then the nearest, then the
 *   least used
 * @host: the host's topology
 * @gpu: its part
 * @users: a count for each NIC; that of the chosen one is incremented
 *
 * Return: the NIC's part, or PATH_NONE if the host has none.
 */
u16 path_nearest_nic(const struct path_host *host, u16 gpu,
		     u32 users[PATH_EACH_MAX]);

/**
 * path_choose_gpus() - parse a list of GPU numbers
 * @host: the host's topology
 * @list: such as "0-2,5", or NULL for all
 * @gpus: gets a bit for each index in host->of[PATH_GPU]
 * @error: gets the reason for a failure
 *
 * Return: 0 or -EINVAL.
 */
int path_choose_gpus(const struct path_host *host, const char *list, u64 *gpus,
		     char error[PLAN_ERROR_BYTES]);

#endif /* INA_PLAN_PATH_HOST_H */
