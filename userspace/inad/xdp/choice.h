/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What fast_path = auto means: where XDP is faster than batched sockets. */
#ifndef INA_INAD_XDP_CHOICE_H
#define INA_INAD_XDP_CHOICE_H

#include <core/types.h>

#define XDP_ALL_SIZES (~0U)

enum driver {
	DRIVER_NIC,
	DRIVER_VETH,
	DRIVER_OTHER /* virtual, such as a VLAN, a bridge or a tunnel */
};

/* Of an interface, or of a bond's slaves. */
struct xdp_facts {
	enum driver driver;
	u32 mtu;
	bool segments; /* it has segmentation offload */
	bool gro, hardware_gro;
};

struct xdp_choice {
	u32 largest; /* bytes of a message; 0: no XDP at all */
	const char *reason;
	bool copies; /* with XDP attached, the driver copies every frame */
};

/**
 * xdp_choose() - decide which messages go by XDP on an interface
 * @facts: of that interface
 *
 * Its driver may still refuse native XDP, and then all go by sockets.
 *
 * Return: the choice. Its reason is a constant of at most 80 characters.
 */
struct xdp_choice xdp_choose(const struct xdp_facts *facts);

#endif /* INA_INAD_XDP_CHOICE_H */
