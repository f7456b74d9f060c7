/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Endpoints by name. Each name of the config is looked up again and again, and
 * its addresses are kept in config.host.endpoint beside the numeric ones. All
 * calls are for the event loop's thread.
 */
#ifndef INA_INAD_HOST_NAMES_H
#define INA_INAD_HOST_NAMES_H

#include <jansson.h>

/**
 * names_start() - look the names up, and wait up to a second for the answers
 *
 * Call it before the loop runs, so that the first flows have their endpoints.
 */
void names_start(void);

/**
 * names_reload() - follow a new config; a name that stays keeps its addresses
 */
void names_reload(void);

/**
 * names_report() - list the names for the status request
 */
json_t *names_report(void);

#endif /* INA_INAD_HOST_NAMES_H */
