/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Relays that hold a hop to one of its shortest paths. */
#ifndef INA_PLAN_ROUTE_INART_PIN_H
#define INA_PLAN_ROUTE_INART_PIN_H

#include <plan/route/forest/editor.h>

/* A random endpoint on a shortest path from @a to @b, or NO_PEER. */
u16 inart_any_between(struct model *model, u32 tree, u16 a, u16 b);

/* Adds relays to @tree, so that its hops have one path each where they can. */
void inart_pin(struct editor *editor, u32 tree);

#endif /* INA_PLAN_ROUTE_INART_PIN_H */
