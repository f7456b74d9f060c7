// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <errno.h>
#include <net/if.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>

#include <linux/ethtool.h>
#include <linux/sockios.h>

#include "offload.h"

/* The kernel keeps all offloads in one 64-bit word; this leaves room to grow. */
#define OFFLOADS_MAX 256
#define BLOCK_BITS 32

union names {
	struct ethtool_gstrings list;
	char room[sizeof(struct ethtool_gstrings) +
		  OFFLOADS_MAX * ETH_GSTRING_LEN];
};

static int ethtool(int fd, const char *ifname, void *request)
{
	struct ifreq ifr = { .ifr_data = request };

	snprintf(ifr.ifr_name, sizeof(ifr.ifr_name), "%s", ifname);
	return ioctl(fd, SIOCETHTOOL, &ifr) < 0 ? -errno : 0;
}

/* An offload's bit differs between kernels, and is the index of its name. */
static int read_names(int fd, const char *ifname, union names *names)
{
	names->list =
		(struct ethtool_gstrings){ .cmd = ETHTOOL_GSTRINGS,
					   .string_set = ETH_SS_FEATURES };
	return ethtool(fd, ifname, names);
}

static const char *name_at(const union names *names, unsigned int bit)
{
	return (const char *)names->list.data + bit * ETH_GSTRING_LEN;
}

bool offload_is_on(int fd, const char *ifname, const char *name)
{
	union {
		struct ethtool_gfeatures get;
		char room[sizeof(struct ethtool_gfeatures) +
			  OFFLOADS_MAX / BLOCK_BITS *
				  sizeof(struct ethtool_get_features_block)];
	} state = { .get = { ETHTOOL_GFEATURES, OFFLOADS_MAX / BLOCK_BITS } };
	union names names;

	if (read_names(fd, ifname, &names) || ethtool(fd, ifname, &state))
		return false;
	for (unsigned int bit = 0; bit < names.list.len; bit++) {
		const struct ethtool_get_features_block *block =
			&state.get.features[bit / BLOCK_BITS];

		if (!strcmp(name_at(&names, bit), name))
			return (block->active | block->requested) &
			       1U << bit % BLOCK_BITS;
	}
	return false;
}

int offload_stop_segmentation(int fd, const char *ifname)
{
	union {
		struct ethtool_sfeatures set;
		char room[sizeof(struct ethtool_sfeatures) +
			  OFFLOADS_MAX / BLOCK_BITS *
				  sizeof(struct ethtool_set_features_block)];
	} change = { .room = {} };
	union names names;
	int err = read_names(fd, ifname, &names);

	if (err)
		return err;
	change.set.cmd = ETHTOOL_SFEATURES;
	change.set.size = (names.list.len + BLOCK_BITS - 1) / BLOCK_BITS;
	for (unsigned int bit = 0; bit < names.list.len; bit++) {
		const char *name = name_at(&names, bit);

		/* Leave GSO on: it is the kernel's own software segmentation. */
		if ((strstr(name, "-segmentation") &&
		     strcmp(name, "tx-generic-segmentation")) ||
		    !strcmp(name, "tx-gso-list"))
			change.set.features[bit / BLOCK_BITS].valid |=
				1U << bit % BLOCK_BITS;
	}
	return ethtool(fd, ifname, &change);
}
