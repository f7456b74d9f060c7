/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * load/ measures rates. For a bounded time inad loads one path, either with float
 * sums of a temporary job at a switch endpoint, or with the same packets echoed by
 * another host's inad.
 *
 * load.c takes the requests and makes the joins, on the main thread. Each lane has a
 * thread (load_lane.c), which shares only two atomic flags with it while it runs.
 *
 * May use: control, inad/net, inad/joins.
 */
#ifndef INA_INAD_LOAD_LOAD_H
#define INA_INAD_LOAD_LOAD_H

#include <jansson.h>

/**
 * load_serve() - begin a measurement, or report on it
 * @request: from a caller that has the cluster key; see docs/design/protocol.md
 *
 * Context: the event loop. It does not wait for the measurement.
 * Return: the reply, which may be a refusal.
 */
json_t *load_serve(json_t *request);

#endif /* INA_INAD_LOAD_LOAD_H */
