/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * server/ is the top layer: it takes requests and answers them. Main thread only.
 *
 *	local.c		the Unix socket, for libina's engines and for operators
 *	operator.c	operators' JSON requests on that socket
 *	remote.c	the TCP port, for clients with the cluster key
 *	remote_serve.c	their requests: plans and measurements
 *	join_port.c	the UDP port for joins
 *	scraper.c	HTTP, for the Prometheus text of metrics.c
 *	report.c	the JSON reports
 *
 * May use: control, inad/log, inad/net, inad/xdp, inad/connection, inad/joins,
 * inad/switch, inad/host, inad/load.
 */
#ifndef INA_INAD_SERVER_LOCAL_H
#define INA_INAD_SERVER_LOCAL_H

/**
 * local_start() - listen on the Unix socket, or exit
 */
void local_start(void);

/**
 * local_stop() - remove the Unix socket and the mark of its namespace
 */
void local_stop(void);

#endif /* INA_INAD_SERVER_LOCAL_H */
