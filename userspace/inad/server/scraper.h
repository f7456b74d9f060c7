/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The metrics and a health check over HTTP, for anyone who can reach the port. */
#ifndef INA_INAD_SERVER_SCRAPER_H
#define INA_INAD_SERVER_SCRAPER_H

/**
 * scrapers_start() - listen on the config's metrics address, or exit
 */
void scrapers_start(void);

#endif /* INA_INAD_SERVER_SCRAPER_H */
