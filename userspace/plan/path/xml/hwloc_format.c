// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * hwloc's XML, read here because hwloc 2 refuses version 3. This machine is
 * read through the same XML.
 */
#include <hwloc.h>
#include <math.h>
#include <stdlib.h>

#include "hwloc_format.h"
#include "reader.h"

/* hwloc gives a link's raw GB/s. NCCL counts on 12 of the 15.75 of PCIe 3 x16. */
#define GBPS_OF_RAW (8 * 12 / 15.753846)

static bool begins(const char *text, const char *start)
{
	return !strncmp(text, start, strlen(start));
}

static int enter_first_node(struct path_reader *reader, const char *nodeset)
{
	hwloc_bitmap_t set = path_read_mask(nodeset);
	int first = hwloc_bitmap_first(set);

	hwloc_bitmap_free(set);
	return first < 0 ? 0 : path_enter_numa(reader, first, NULL);
}

static int enter_pci(struct path_reader *reader, const char **attributes,
		     bool bridge)
{
	const char *speed = path_attribute(attributes, "pci_link_speed");
	const char *type = path_attribute(attributes, "pci_type") ?: "";
	int err = path_enter_device(
		reader, path_attribute(attributes, "pci_busid"),
		round(strtod(speed ?: "0", NULL) * GBPS_OF_RAW * 10) / 10);
	char *rest;
	u32 class = strtoul(type, &rest, 16), vendor;

	if (err)
		return err;
	vendor = strtoul(rest + strspn(rest, " ["), &rest, 16);
	path_classify(path_open_device(reader), class, vendor,
		      strtoul(rest + (*rest == ':'), NULL, 16));
	/* A bridge inside a chip reports no speed, and is no limit. */
	if (bridge && !path_open_device(reader)->gbps)
		path_open_device(reader)->gbps = INFINITY;
	return 0;
}

static void take_os_device(struct path_part *device, const char **attributes)
{
	const char *name = path_attribute(attributes, "name") ?: "";
	const char *type = path_attribute(attributes, "osdev_type") ?: "";

	if (begins(name, "cuda") || begins(name, "nvml") ||
	    begins(name, "rsmi"))
		device->kind = PATH_GPU;
	/* A network interface, in versions 2 and 3. */
	else if (device->kind == PATH_NIC &&
		 (!strcmp(type, "2") || !strcmp(type, "16")))
		path_set_interface(device, name);
}

int path_hwloc_element(struct path_reader *reader, const char *name,
		       const char **attributes)
{
	const char *type = path_attribute(attributes, "type") ?: "";
	const char *nodeset = path_attribute(attributes, "nodeset");
	const char *title = path_attribute(attributes, "name") ?: "";

	if (begins(name, "distances") && !strcmp(title, "NVLinkBandwidth"))
		reader->host->fabric = "NVLink";
	if (begins(name, "distances") && !strcmp(title, "XGMIBandwidth"))
		reader->host->fabric = "xGMI";
	if (strcmp(name, "object"))
		return 0;
	/* One of another subtype is a device's or special memory. */
	if (!strcmp(type, "NUMANode") &&
	    !strcmp(path_attribute(attributes, "subtype") ?: "DRAM", "DRAM"))
		return path_enter_numa(
			reader,
			strtol(path_attribute(attributes, "os_index") ?: "0",
			       NULL, 10),
			path_attribute(attributes, "cpuset"));
	if (path_attribute(attributes, "pci_busid"))
		return enter_pci(reader, attributes, !strcmp(type, "Bridge"));
	if (!strcmp(type, "OSDev") && path_open_device(reader))
		take_os_device(path_open_device(reader), attributes);
	return nodeset && strcmp(type, "NUMANode") ?
		       enter_first_node(reader, nodeset) :
		       0;
}
