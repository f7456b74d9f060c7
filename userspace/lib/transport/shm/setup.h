/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * Setting up a host's shared memory. One thread makes these calls, in this
 * order, and each returns 0 or a negative errno with the reason in @error.
 */
#ifndef INA_LIB_TRANSPORT_SHM_SETUP_H
#define INA_LIB_TRANSPORT_SHM_SETUP_H

#include "roster.h"
#include "lib/transport/owner.h"

struct ina_shm;

/* How the leader reaches a rank to pass it the memory. */
struct ina_shm_peer {
	u64 socket; /* the number in the name of the rank's Unix socket */
	u32 uid;
	u8 secret[INA_KEY_BYTES]; /* the leader sends it along with the memory */
};

/**
 * ina_shm_new() - allocate a rank's state
 * @roster: is copied
 * @config: this rank's, with the size of a ring; is copied
 * @shm: gets the state
 * @error: gets the reason for a failure
 */
int ina_shm_new(const struct ina_roster *roster,
		const struct ina_owner_config *config, struct ina_shm **shm,
		char error[INA_ERROR_BYTES]);

/**
 * ina_shm_send_memory() - on the leader, create the memory and send it to the local
 * ranks
 * @shm: from ina_shm_new(); on any other rank, nothing happens
 * @peers: all the job's ranks
 * @error: gets the reason for a failure
 */
int ina_shm_send_memory(struct ina_shm *shm, const struct ina_shm_peer *peers,
			char error[INA_ERROR_BYTES]);

/**
 * ina_shm_attach() - map the leader's memory, and start the watcher thread
 * @shm: its leader must have returned from ina_shm_send_memory()
 * @listener: this rank's Unix socket
 * @self: what this rank has told the others
 * @error: gets the reason for a failure
 */
int ina_shm_attach(struct ina_shm *shm, int listener,
		   const struct ina_shm_peer *self,
		   char error[INA_ERROR_BYTES]);

/**
 * ina_shm_free() - free a state that ina_shm_start() has not made an owner
 * @shm: may be NULL
 */
void ina_shm_free(struct ina_shm *shm);

#endif /* INA_LIB_TRANSPORT_SHM_SETUP_H */
