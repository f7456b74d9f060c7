/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * A monitor's responder: a second UDP port, which it hands to inad or the module.
 * They bounce probes there while this process is stopped, and after it has ended.
 * These calls never wait, and are made under the monitor's lock.
 */
#ifndef INA_LIB_MEMBERS_RESPONDER_H
#define INA_LIB_MEMBERS_RESPONDER_H

#include "lib/bootstrap/settings.h"

/* Jobs that agree in all of this share a monitor. */
struct ina_monitor_network {
	u64 namespace;
	char ifname[IF_NAMESIZE];
	bool v4;
	bool loopback; /* no firewall is in the way, so any port will do */
};

struct ina_responder {
	int holder; /* the connection to inad, or an AF_INA socket; -1: none */
	bool by_inad;
	bool served; /* inad has confirmed once, so reconnect if it goes */
	u16 port; /* 0: there never was one */
	u64 retry_at; /* in ms */
	struct ina_tunables tune;
	char agent_path[128];
};

/* A bound socket or a negative errno. With *@port 0, it picks and stores one. */
int ina_monitor_socket(const struct ina_monitor_network *network,
		       const struct ina_tunables *tune, u16 *port);

/* Hands the port to the module, or else to inad. If neither takes it, @holder is -1. */
void ina_responder_open(struct ina_responder *responder,
			const struct ina_env *env,
			const struct ina_monitor_network *network);
/* Call this when the connection to inad is readable. */
void ina_responder_serve(struct ina_responder *responder);
/* Reconnects to an inad that has gone. Returns the ms until the next call, or -1. */
int ina_responder_retry(struct ina_responder *responder,
			const struct ina_monitor_network *network);
/* Frees the port at once. Without this call it would go on answering for a while. */
void ina_responder_close(struct ina_responder *responder);

#endif /* INA_LIB_MEMBERS_RESPONDER_H */
