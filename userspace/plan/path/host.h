/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The inside of a host: a tree of PCIe devices under each NUMA node. */
#ifndef INA_PATH_HOST_H
#define INA_PATH_HOST_H

#include <plan/base.h>

#define PATH_NONE 0xffffU
#define PATH_PARTS_MAX 4096
#define PATH_EACH_MAX 64 /* GPUs, NICs and NUMA nodes */
#define PATH_XML_DEPTH_MAX 64

enum path_part_kind {
	PATH_NUMA,
	PATH_GPU,
	PATH_NIC,
	PATH_BRIDGE,
	PATH_PART_KINDS
};

struct path_part {
	enum path_part_kind kind;
	u16 parent; /* comes before it; PATH_NONE for a NUMA node */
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

/* From hwloc's, NCCL's or RCCL's XML. NULL explains. */
struct path_host *path_host_read(const char *path,
				 char error[PLAN_ERROR_BYTES]);
/* The same from @text, which @path names. */
struct path_host *path_host_parse(const char *path, const char *text,
				  char error[PLAN_ERROR_BYTES]);
/* This machine. */
struct path_host *path_host_discover(char error[PLAN_ERROR_BYTES]);
void path_host_free(struct path_host *host);

/* "gpu3", "nic0", "numa1" */
#define PATH_NAME_BYTES 24
const char *path_part_name(const struct path_host *host, u16 part,
			   char name[PATH_NAME_BYTES]);
/* The lowest part that is or is above both, or PATH_NONE. */
u16 path_meeting(const struct path_host *host, u16 a, u16 b);
/* In links; that between NUMA nodes counts for more than any within one. */
u32 path_distance(const struct path_host *host, u16 a, u16 b);

/*
 * Of the fastest NICs the nearest to @gpu, and of those the one with the fewest
 * @users, which it counts by place. PATH_NONE if the host has none.
 */
u16 path_nearest_nic(const struct path_host *host, u16 gpu,
		     u32 users[PATH_EACH_MAX]);

/*
 * The GPUs of a @list of numbers such as "0-2,5", a bit for each place in
 * host->of[PATH_GPU]. NULL is all. Explains with -EINVAL.
 */
int path_choose_gpus(const struct path_host *host, const char *list, u64 *gpus,
		     char error[PLAN_ERROR_BYTES]);

#endif /* INA_PATH_HOST_H */
