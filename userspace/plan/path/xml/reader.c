// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Adding devices to a host, for the readers of both formats. */
#include <errno.h>
#include <hwloc.h>
#include <stdlib.h>

#include <util/display.h>

#include "reader.h"

#define MASK_BYTES_MAX 4096
#define NVIDIA 0x10de
#define AMD 0x1002

const char *path_attribute(const char **attributes, const char *name)
{
	for (; *attributes; attributes += 2)
		if (!strcmp(attributes[0], name))
			return *attributes[1] ? attributes[1] : NULL;
	return NULL;
}

static int add_part(struct path_reader *reader, struct path_part part)
{
	struct path_host *host = reader->host;

	if (host->part_count == PATH_PARTS_MAX)
		return plan_explain(reader->error, -EINVAL,
				    "more than the limit of %d devices",
				    PATH_PARTS_MAX);
	reader->open[reader->depth] = host->part_count;
	*plan_append(host->parts, host->part_count) = part;
	return 0;
}

/*
 * hwloc and Linux both write a mask as 32-bit words, parted by commas. hwloc
 * aborts on an empty first word, and leaves an empty last one unset.
 */
hwloc_bitmap_t path_read_mask(const char *mask)
{
	size_t length = mask ? strlen(mask) : 0;
	hwloc_bitmap_t set = hwloc_bitmap_alloc();

	if (!set)
		abort();
	if (!length || length >= MASK_BYTES_MAX || *mask == ',' ||
	    mask[length - 1] == ',' || hwloc_bitmap_sscanf(set, mask))
		hwloc_bitmap_zero(set);
	return set;
}

static char *list_of_mask(const char *mask)
{
	hwloc_bitmap_t set = path_read_mask(mask);
	char *list = NULL;

	if (hwloc_bitmap_weight(set) > 0)
		hwloc_bitmap_list_asprintf(&list, set);
	hwloc_bitmap_free(set);
	return list;
}

int path_enter_numa(struct path_reader *reader, long number,
		    const char *cpu_mask)
{
	struct path_host *host = reader->host;
	u32 at = 0;
	int err = 0;

	/* Linux says -1 on a machine without NUMA. */
	number = number < 0 ? 0 : number;
	if (number >= PATH_NONE)
		return plan_explain(reader->error, -EINVAL,
				    "there is no NUMA node %ld", number);
	while (at < host->part_count && (host->parts[at].kind != PATH_NUMA ||
					 host->parts[at].number != number))
		at++;
	if (at == host->part_count)
		err = add_part(reader, (struct path_part){ PATH_NUMA, PATH_NONE,
							   .number = number });
	if (err)
		return err;
	reader->open[reader->depth] = at;
	if (!host->parts[at].cpus)
		host->parts[at].cpus = list_of_mask(cpu_mask);
	return 0;
}

int path_enter_device(struct path_reader *reader, const char *bus, double gbps)
{
	struct path_part part = { PATH_BRIDGE, reader->open[reader->depth],
				  .number = -1,
				  .gbps = gbps > 0 && gbps < 1e6 ? gbps : 0 };

	if (part.parent == PATH_NONE)
		return plan_explain(reader->error, -EINVAL,
				    "a device lies under no CPU or NUMA node");
	bus = bus ?: "";
	if (strlen(bus) >= sizeof(part.bus) ||
	    bus[strspn(bus, "0123456789abcdefABCDEF:.")])
		return plan_explain(reader->error, -EINVAL,
				    "'%.40s' is not a PCI bus id", bus);
	snprintf(part.bus, sizeof(part.bus), "%s", bus);
	return add_part(reader, part);
}

/* A VGA controller is more often a server's console than a GPU. */
void path_classify(struct path_part *part, u32 class, u32 vendor, u32 device)
{
	if (class == 0x0302 || class == 0x0380 ||
	    (class == 0x0300 && vendor == NVIDIA) ||
	    (class == 0x1200 && vendor == AMD))
		part->kind = PATH_GPU;
	else if (class >> 8 == 0x02 || class == 0x0c06)
		part->kind = PATH_NIC;
	part->infiniband = class == 0x0207 || class == 0x0c06;
	if (vendor)
		snprintf(part->id, sizeof(part->id), "%04x:%04x",
			 vendor & 0xffff, device & 0xffff);
}

void path_set_interface(struct path_part *part, const char *name)
{
	if (!*part->interface && name &&
	    strlen(name) < sizeof(part->interface) && ina_is_displayable(name))
		snprintf(part->interface, sizeof(part->interface), "%s", name);
}

struct path_part *path_open_device(struct path_reader *reader)
{
	u16 at = reader->open[reader->depth];

	if (at == PATH_NONE || reader->host->parts[at].kind == PATH_NUMA)
		return NULL;
	return &reader->host->parts[at];
}
