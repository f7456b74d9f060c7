// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dirent.h>
#include <err.h>
#include <stdlib.h>

#include <util/must.h>
#include <util/affinity.h>
#include <util/net/resolve.h>
#include <util/text.h>

#include "environment.h"

#define ADDRESSES_MAX 64

/* The ranks of one host. */
struct mates {
	const struct launch_rank *ranks;
	u32 count;
};

void launch_suggest(const char *name, const char *text)
{
	if (text && !ina_getenv(name))
		setenv(name, text, true);
}

void launch_suggest_number(const char *name, int number)
{
	char *text = number < 0 ? NULL : must_format("%d", number);

	launch_suggest(name, text);
	free(text);
}

/* Routes know a host by its address, so no interface without that will do. */
static bool try_interface(const char *name, const char *address)
{
	struct ina_addr own[ADDRESSES_MAX], wanted;
	char error[INA_ERROR_BYTES];
	u32 count = name && *name ? ina_local_addresses(name, false, own,
							ADDRESSES_MAX) :
				    0;

	/* The best address is first, and every interface has a link-local one. */
	if (count && IN6_IS_ADDR_LINKLOCAL((struct in6_addr *)own->ip))
		return false;
	if (count && address &&
	    !ina_hostport_resolve("", address, &wanted, error))
		while (count &&
		       memcmp(own[count - 1].ip, wanted.ip, sizeof(wanted.ip)))
			count--;
	if (count)
		setenv("INA_IFNAME", name, true);
	return count;
}

/* NCCL's topologies name a NIC's RDMA device, or nothing, but give its bus. */
static bool try_bus(const char *bus, const char *address)
{
	char *path = must_format("/sys/bus/pci/devices/%s/net", bus ?: "");
	DIR *folder = opendir(path);
	struct dirent *entry;
	bool found = false;

	free(path);
	if (!folder)
		return false;
	while (!found && (entry = readdir(folder)))
		found = try_interface(entry->d_name, address);
	closedir(folder);
	return found;
}

static void choose_interface(const struct launch_rank *rank, bool leads)
{
	const char *nic = rank->interface ?: rank->nic_bus;

	if (!nic || ina_getenv("INA_IFNAME") ||
	    try_interface(rank->interface, rank->address) ||
	    try_bus(rank->nic_bus, rank->address))
		return;
	if (leads)
		warnx("%s: the plan's NIC %s is missing, or lacks the host's address; routing chooses one",
		      rank->host, nic);
}

/*
 * Slurm chooses which of a host's GPUs a job gets, and may renumber them. If
 * @given are as many as the plan's, they stand for those, in ascending order.
 */
static void print_gpu(FILE *out, const struct mates *mates, int gpu,
		      const char *given)
{
	char item[64];
	u32 below = 0, count = 0;

	for (const char *list = given;
	     ina_next_item(&list, item, sizeof(item));)
		count++;
	if (count != mates->count) {
		fprintf(out, "%d", gpu);
		return;
	}
	for (u32 i = 0; i < mates->count; i++)
		below += mates->ranks[i].gpu < gpu;
	for (u32 i = 0; i <= below; i++)
		ina_next_item(&given, item, sizeof(item));
	fputs(item, out);
}

/* A program under torchrun takes device LOCAL_RANK, and any other the first. */
static void choose_gpu(const char *name, const struct mates *mates, u32 seat)
{
	const char *given = ina_getenv(name) ?: "";
	bool all = ina_getenv("LOCAL_RANK");
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (u32 i = 0; i < mates->count; i++) {
		if (all && i)
			fputc(',', out);
		if (all || i == seat)
			print_gpu(out, mates, mates->ranks[i].gpu, given);
	}
	fclose(out);
	setenv(name, text, true);
	free(text);
}

void launch_follow(const struct launch *launch, u32 index)
{
	const struct launch_rank *rank = &launch->ranks[index];
	struct ina_affinity affinity;
	char error[INA_ERROR_BYTES];
	struct mates mates;
	u32 host = 0;

	while (launch->first[host + 1] <= index)
		host++;
	mates = (struct mates){ &launch->ranks[launch->first[host]],
				launch->first[host + 1] - launch->first[host] };
	launch_suggest_number("INA_ORDER", rank->order);
	launch_suggest_number("INA_NUMA", rank->numa);
	if (launch->hosts > 1)
		launch_suggest("INA_ROOT", launch->ranks->address);
	launch_suggest("INA_CPUS", rank->cpus);
	choose_interface(rank, rank == mates.ranks);
	if (rank->gpu >= 0) {
		/* HIP reads this variable too. Topologies count GPUs by bus. */
		choose_gpu("CUDA_VISIBLE_DEVICES", &mates, rank - mates.ranks);
		launch_suggest("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
	}
	/* Blocking collectives work in the program's own threads. */
	if (!ina_affinity_read(&affinity, false, error))
		ina_affinity_pin(&affinity, pthread_self());
}
