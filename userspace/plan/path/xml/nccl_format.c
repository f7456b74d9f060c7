// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* NCCL's and RCCL's topology: system > cpu > pci... > gpu, or nic > net. */
#include <math.h>
#include <stdlib.h>
#include <strings.h>

#include "nccl_format.h"
#include "reader.h"

static long number_in(const char **attributes, const char *name, long otherwise)
{
	const char *text = path_attribute(attributes, name);

	return text ? strtol(text, NULL, 0) : otherwise;
}

/*
 * As NCCL has it: 0.75 Gbit/s a lane for each GT/s, less before PCIe 3, and
 * 8 GT/s or 16 lanes where only the other is known.
 */
static double link_gbps(const char **attributes)
{
	double transfers =
		strtod(path_attribute(attributes, "link_speed") ?: "0", NULL);
	double lanes = (double)number_in(attributes, "link_width", 0);

	if (!transfers && !lanes)
		return 0;
	if (transfers < 8)
		transfers *= 0.8;
	return 0.75 * (transfers ?: 8) * (lanes ?: 16);
}

static int enter_pci(struct path_reader *reader, const char **attributes)
{
	int err = path_enter_device(reader, path_attribute(attributes, "busid"),
				    link_gbps(attributes));

	if (err)
		return err;
	reader->unknown += !path_attribute(attributes, "class");
	path_classify(path_open_device(reader),
		      number_in(attributes, "class", 0) >> 8,
		      number_in(attributes, "vendor", 0),
		      number_in(attributes, "device", 0));
	return 0;
}

/* A virtual NIC hangs from a CPU, on no bus. */
static int enter_nic(struct path_reader *reader)
{
	int err = path_open_device(reader) ? 0 :
					     path_enter_device(reader, NULL, 0);

	if (!err)
		path_open_device(reader)->kind = PATH_NIC;
	return err;
}

/* A NIC with several ports is known by its first, by RDMA if it has both. */
static void take_net(struct path_part *nic, const char **attributes)
{
	double gbps = (double)number_in(attributes, "speed", 0) / 1000;
	/* A socket's interface has the port 0. */
	bool rdma = number_in(attributes, "port", 0) > 0 ||
		    number_in(attributes, "gdr", 0);

	/*
	 * An entry with net="0" repeats a port, as another kind of plugin
	 * numbers it.
	 */
	if ((nic->number >= 0 && (nic->rdma || !rdma)) ||
	    !number_in(attributes, "net", 1))
		return;
	nic->rdma = rdma;
	*nic->interface = '\0';
	nic->number = number_in(attributes, "dev", -1) % PATH_NONE;
	path_set_interface(nic, path_attribute(attributes, "name"));
	if (gbps > 0)
		nic->gbps = fmin(nic->gbps ?: INFINITY, gbps);
}

/* NCCL's dump lists all the hosts that NVLink joins. Only the first is read. */
static void note_host(struct path_reader *reader, const char **attributes)
{
	u64 hash = strtoull(path_attribute(attributes, "host_hash") ?: "0",
			    NULL, 16);

	if (!reader->hosts)
		reader->host_hash = hash;
	reader->elsewhere = hash != reader->host_hash;
	reader->hosts = ina_max(reader->hosts, 1U + reader->elsewhere);
}

int path_nccl_element(struct path_reader *reader, const char *name,
		      const char **attributes)
{
	struct path_part *device = path_open_device(reader);

	if (!strcmp(name, "cpu"))
		note_host(reader, attributes);
	if (reader->elsewhere)
		return 0;
	if (!strcmp(name, "cpu"))
		return path_enter_numa(reader,
				       number_in(attributes, "numaid", 0),
				       path_attribute(attributes, "affinity"));
	if (!strcmp(name, "pci"))
		return enter_pci(reader, attributes);
	if (!strcmp(name, "nic"))
		return enter_nic(reader);
	if (!device)
		return 0;
	if (!strcmp(name, "gpu")) {
		device->kind = PATH_GPU;
		device->number = number_in(attributes, "dev", -1) % PATH_NONE;
		reader->skeleton = false;
	} else if (!strcmp(name, "net") && device->kind == PATH_NIC) {
		take_net(device, attributes);
	} else if (!strcmp(name, "nvlink") || !strcmp(name, "xgmi")) {
		/* Some virtual machines show a link from each GPU to itself. */
		if (strcasecmp(path_attribute(attributes, "target") ?: "",
			       device->bus))
			reader->host->fabric = *name == 'n' ? "NVLink" : "xGMI";
	}
	return 0;
}
