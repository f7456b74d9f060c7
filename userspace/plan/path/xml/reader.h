/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Reads a host's topology from XML. parse.c runs the parser, and passes each
 * element to hwloc_format.c or nccl_format.c. Those add devices with the
 * helpers in this header, and finish.c then prunes and numbers them.
 *
 * May use: plan/path/host, plan/file.
 */
#ifndef INA_PLAN_PATH_XML_READER_H
#define INA_PLAN_PATH_XML_READER_H

#include <hwloc.h>

#include <plan/path/host.h>

/* Devices that are neither GPU nor NIC are bridges until the tree is pruned. */
struct path_reader {
	struct path_host *host;
	/* For each open element, the part that it is or lies in, or PATH_NONE. */
	u16 open[PATH_XML_DEPTH_MAX + 1];
	u32 depth;
	u32 unknown; /* PCI devices without a class */
	/* It is NCCL's format, and has had no <gpu> element. */
	bool skeleton;
	u64 host_hash; /* of NCCL's first <cpu> */
	u32 hosts; /* in the file: 0, 1, or 2 for several */
	bool elsewhere; /* the open <cpu> is another host's */
	char *error; /* without the file and line */
};

/* NULL if it is missing or empty. */
const char *path_attribute(const char **attributes, const char *name);
/*
 * Parses a CPU or node mask into a new bitmap, which is empty if @mask is NULL
 * or bad.
 */
hwloc_bitmap_t path_read_mask(const char *mask);

/*
 * These make a NUMA node, or a new device, the part of the open element. They
 * return 0, or -EINVAL with the reason in @reader.
 */
int path_enter_numa(struct path_reader *reader, long number,
		    const char *cpu_mask);
int path_enter_device(struct path_reader *reader, const char *bus, double gbps);
/* Sets the kind of @part from its PCI class and subclass, such as 0x0302. */
void path_classify(struct path_part *part, u32 class, u32 vendor, u32 device);
void path_set_interface(struct path_part *part, const char *name);
/* The part that the open element lies in, if that is a PCI device. */
struct path_part *path_open_device(struct path_reader *reader);

#endif /* INA_PLAN_PATH_XML_READER_H */
