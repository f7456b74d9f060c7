/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The XDP link of one interface, and its pin. */
#ifndef INA_INAD_XDP_ATTACH_H
#define INA_INAD_XDP_ATTACH_H

#include "interface.h"

extern const char *const attachment_names[];

/* On failure, @interface->reason says why. */
void interface_attach(struct interface *interface);
void interface_detach(struct interface *interface);
/* Marks @interface as detached if the kernel has detached its link. */
void interface_check_link(struct interface *interface);
/* Takes over the pin link_@name of an earlier inad, or removes it. */
void interface_adopt_link(const char *name);

#endif /* INA_INAD_XDP_ATTACH_H */
