// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <dirent.h>
#include <err.h>
#include <stdlib.h>

#include <util/affinity.h>
#include <util/must.h>
#include <util/net/resolve.h>
#include <util/text.h>

#include "environment.h"

#define ADDRESSES_MAX 64

/* The ranks of one host. */
struct local_ranks {
	const struct launch_rank *ranks;
	u32 count;
};

void launch_setenv(const char *name, const char *text)
{
	if (text && !ina_getenv(name))
		setenv(name, text, true);
}

void launch_setenv_number(const char *name, int number)
{
	char *text = number < 0 ? NULL : must_format("%d", number);

	launch_setenv(name, text);
	free(text);
}

/*
 * Sets INA_IFNAME to @name, if that has the host's @address: route plans
 * identify a host by its address.
 */
static bool try_interface(const char *name, const char *address)
{
	struct ina_addr own[ADDRESSES_MAX], wanted;
	char error[INA_ERROR_BYTES];
	u32 count = name && *name ? ina_local_addresses(name, false, own,
							ADDRESSES_MAX) :
				    0;

	/*
	 * The best address is first. If that is link-local, there is no usable
	 * one.
	 */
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

/*
 * Tries the interfaces of a PCI device. NCCL's topology files give a NIC's bus,
 * but not its interface name.
 */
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

static void choose_interface(const struct launch_rank *rank, bool is_leader)
{
	const char *nic = rank->interface ?: rank->nic_bus;

	if (!nic || ina_getenv("INA_IFNAME") ||
	    try_interface(rank->interface, rank->address) ||
	    try_bus(rank->nic_bus, rank->address))
		return;
	if (is_leader)
		warnx("%s: the plan's NIC %s is missing, or lacks the host's address; routing chooses one",
		      rank->host, nic);
}

/*
 * Prints the device for the plan's @gpu. Slurm chooses which GPUs a job gets,
 * and may renumber them. So if its list @given is as long as the plan's, the
 * plan's n-th lowest GPU maps to the n-th entry.
 */
static void print_gpu(FILE *out, const struct local_ranks *local, int gpu,
		      const char *given)
{
	char item[64];
	u32 below = 0, count = 0;

	for (const char *list = given;
	     ina_next_item(&list, item, sizeof(item));)
		count++;
	if (count != local->count) {
		fprintf(out, "%d", gpu);
		return;
	}
	for (u32 i = 0; i < local->count; i++)
		below += local->ranks[i].gpu < gpu;
	for (u32 i = 0; i <= below; i++)
		ina_next_item(&given, item, sizeof(item));
	fputs(item, out);
}

/*
 * Under torchrun a program uses device LOCAL_RANK, so it must see all the
 * host's GPUs in rank order. Any other program uses device 0, and sees only its
 * own.
 */
static void choose_gpu(const char *name, const struct local_ranks *local,
		       u32 local_rank)
{
	const char *given = ina_getenv(name) ?: "";
	bool all = ina_getenv("LOCAL_RANK");
	char *text = NULL;
	size_t size;
	FILE *out = must(open_memstream(&text, &size));

	for (u32 i = 0; i < local->count; i++) {
		if (all && i)
			fputc(',', out);
		if (all || i == local_rank)
			print_gpu(out, local, local->ranks[i].gpu, given);
	}
	fclose(out);
	setenv(name, text, true);
	free(text);
}

void launch_set_environment(const struct launch *launch, u32 index)
{
	const struct launch_rank *rank = &launch->ranks[index];
	struct ina_affinity affinity;
	char error[INA_ERROR_BYTES];
	struct local_ranks local;
	u32 host = 0;

	while (launch->first[host + 1] <= index)
		host++;
	local = (struct local_ranks){ &launch->ranks[launch->first[host]],
				      launch->first[host + 1] -
					      launch->first[host] };
	launch_setenv_number("INA_ORDER", rank->order);
	launch_setenv_number("INA_NUMA", rank->numa);
	if (launch->hosts > 1)
		launch_setenv("INA_ROOT", launch->ranks->address);
	launch_setenv("INA_CPUS", rank->cpus);
	choose_interface(rank, rank == local.ranks);
	if (rank->gpu >= 0) {
		/* HIP reads this variable too. Topologies count GPUs by bus. */
		choose_gpu("CUDA_VISIBLE_DEVICES", &local, rank - local.ranks);
		launch_setenv("CUDA_DEVICE_ORDER", "PCI_BUS_ID");
	}
	/* Pin the program too: blocking collectives run in its own threads. */
	if (!ina_affinity_read(&affinity, false, error))
		ina_affinity_pin(&affinity, pthread_self());
}
