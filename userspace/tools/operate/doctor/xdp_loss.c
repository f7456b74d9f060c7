// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <string.h>

#include <control/netlink.h>
#include <tools/operate/report.h>
#include <util/macros.h>

#include "finding.h"
#include "xdp_loss.h"

/* From linux/netdev.h of Linux 6.3. */
#define NETDEV_DEV_GET 1
#define NETDEV_IFINDEX 1
#define NETDEV_XDP_FEATURES 3
#define NETDEV_XDP_NDO_XMIT 4

static void take_features(const struct nlmsghdr *message, void *features)
{
	const struct nlattr *attr[NETDEV_XDP_FEATURES + 1];

	netlink_parse(message, GENL_HDRLEN, attr, ARRAY_SIZE(attr));
	*(u64 *)features = netlink_number(attr[NETDEV_XDP_FEATURES]);
}

enum peer {
	PEER_UNKNOWN,
	PEER_TAKES,
	PEER_DROPS
};

/* A veth advertises ndo_xdp_xmit only if its peer can receive XDP frames. */
static enum peer peer_of_veth(u32 index)
{
	struct netlink *netlink = netlink_open(NETLINK_GENERIC);
	u64 features = 0;

	if (netlink && !netlink_find_family(netlink, "netdev", NULL, NULL)) {
		mnl_attr_put_u32(netlink_command(netlink, NETDEV_DEV_GET, 0),
				 NETDEV_IFINDEX, index);
		netlink_call(netlink, take_features, &features);
	}
	netlink_close(netlink);
	if (!features)
		return PEER_UNKNOWN;
	return features & NETDEV_XDP_NDO_XMIT ? PEER_TAKES : PEER_DROPS;
}

static void explain_peer(struct doctor *doctor, const struct link *link,
			 enum level level, bool certain)
{
	add_finding(
		doctor, level,
		certain ?
			"the frames that XDP sends on %s are dropped: its veth peer has neither GRO nor an XDP program, so jobs do without XDP" :
			"the frames that XDP sends on %s are dropped, as they are if its veth peer has neither GRO nor an XDP program, so jobs do without XDP",
		link->name);
	set_cure(
		doctor,
		"run ethtool -K PEER gro on for the veth's other end (index %u) while it is up, then reload inad",
		link->peer);
}

static void explain_loss(struct doctor *doctor, const struct link *link,
			 const json_t *loss, enum peer peer)
{
	if (!strcmp(text_at(loss, "frames"), "received")) {
		add_finding(
			doctor, BROKEN,
			"a job's frames did not come to XDP on %s, so it did without",
			link->name);
		set_cure(
			doctor,
			"name the interface that they arrive on in interfaces under [host], and reload inad; XDP cannot take frames in a tunnel or with IP options");
	} else if (json_is_integer(json_object_get(loss, "cpu"))) {
		add_finding(
			doctor, BROKEN,
			"%s drops the frames that XDP redirects on CPU %lld, but not those from the first CPU, so the workers merge instead",
			link->name, number_at(loss, "cpu"));
		set_cure(
			doctor,
			"drivers such as mlx5 and i40e send only from CPUs below their channel count: raise it with ethtool -L %s, or move the ports' interrupts to lower CPUs; then reload inad",
			link->name);
	} else if (link->veth && peer != PEER_TAKES) {
		explain_peer(doctor, link, BROKEN, peer == PEER_DROPS);
	} else {
		add_finding(
			doctor, BROKEN,
			"the frames that XDP sent on %s %lld s ago did not arrive, though those of sockets did, so jobs did without XDP",
			link->name, number_at(loss, "ms_ago") / 1000);
		set_cure(
			doctor,
			"look for XDP errors in ethtool -S %s, and for a veth without GRO on the way; reload inad once it is fixed",
			link->name);
	}
}

bool check_losses(struct doctor *doctor, const struct link *link,
		  bool wants_xdp)
{
	json_t *loss = named_in(doctor->status, "losses", link->name);
	enum peer peer = link->veth && (loss || wants_xdp) ?
				 peer_of_veth(link->index) :
				 PEER_UNKNOWN;

	if (loss)
		explain_loss(doctor, link, loss, peer);
	else if (peer == PEER_DROPS)
		explain_peer(doctor, link,
			     fast_path_is(doctor, "auto") ? NOTE : BROKEN,
			     true);
	return loss || peer == PEER_DROPS;
}
