/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What the readers of topology files share. */
#ifndef INA_PATH_XML_H
#define INA_PATH_XML_H

#include <hwloc.h>

#include "host.h"

/* Devices that are neither GPU nor NIC are bridges until the tree is pruned. */
struct path_reader {
	struct path_host *host;
	/* For each open element, the part that it is or lies in, or PATH_NONE. */
	u16 open[PATH_XML_DEPTH_MAX + 1];
	u32 depth;
	u32 unknown; /* PCI devices without a class */
	bool skeleton;
	u64 host_hash; /* of NCCL's first <cpu> */
	u32 hosts; /* 2 stands for more */
	bool elsewhere; /* the open <cpu> is another host's */
	char *error; /* without the file and line */
};

/* NULL if it is missing or empty. */
const char *path_attribute(const char **attributes, const char *name);
/* Empty if @mask is NULL or no mask. The caller frees it. */
hwloc_bitmap_t path_read_mask(const char *mask);

/* These make the part that of the open element. They explain with -EINVAL. */
int path_enter_numa(struct path_reader *reader, long number,
		    const char *cpu_mask);
int path_enter_device(struct path_reader *reader, const char *bus, double gbps);
/* By the PCI class and subclass, such as 0x0302. */
void path_classify(struct path_part *part, u32 class, u32 vendor, u32 device);
void path_set_interface(struct path_part *part, const char *name);
/* The part that the open element lies in, if that is a PCI device. */
struct path_part *path_open_device(struct path_reader *reader);

int path_hwloc_element(struct path_reader *reader, const char *name,
		       const char **attributes);
int path_nccl_element(struct path_reader *reader, const char *name,
		      const char **attributes);

/* Prunes the tree, numbers the parts and fills in what the file left out. */
int path_host_finish(struct path_reader *reader);

#endif /* INA_PATH_XML_H */
