// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The leader creates a memfd, and passes it over the abstract Unix socket of
 * each local rank. Each socket was bound before its name was made known, so no
 * other process can get the memory. A rank accepts it only from its own user,
 * and with the secret that it has told the job.
 */
#include <core/secret.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "setup.h"
#include "state.h"
#include "watch.h"
#include "util/private_fd.h"
#include "util/text.h"

struct handover {
	u8 secret[INA_KEY_BYTES];
	struct iovec iov;
	struct msghdr message;
	size_t control[CMSG_SPACE(sizeof(int)) / sizeof(size_t)];
};

static void find_position(struct ina_shm *shm)
{
	const struct ina_roster *roster = &shm->roster;
	size_t page = sysconf(_SC_PAGESIZE);

	shm->host = roster->host_of[shm->config.rank];
	shm->local_size = ina_roster_count(roster, shm->host);
	shm->rank_at = &roster->order[roster->first[shm->host]];
	while (shm->rank_at[shm->local_rank] != shm->config.rank)
		shm->local_rank++;
	for (u32 local = 0; local < shm->local_size; local++) {
		u32 lower = 0;

		for (u32 other = 0; other < shm->local_size; other++)
			lower += shm->rank_at[other] < shm->rank_at[local];
		shm->by_rank[lower] = local;
	}
	shm->even = true;
	for (u32 host = 0; host < roster->hosts; host++)
		shm->even &= ina_roster_count(roster, host) == shm->local_size;

	shm->header_bytes =
		(sizeof(struct ina_shm_header) +
		 shm->local_size * sizeof(struct ina_shm_rank) + page - 1) /
		page * page;
	shm->memory_bytes =
		shm->header_bytes +
		(shm->local_size + 2) * (size_t)shm->config.ring_bytes;
}

int ina_shm_new(const struct ina_roster *roster,
		const struct ina_owner_config *config, struct ina_shm **out,
		char error[INA_ERROR_BYTES])
{
	struct ina_shm *shm = calloc(1, sizeof(*shm));

	if (!shm)
		return ina_explain(error, -ENOMEM, "out of memory");
	shm->roster = *roster;
	shm->config = *config;
	shm->timeout_ms = config->timeout_ms;
	shm->timer = -1;
	memset(shm->link, -1, sizeof(shm->link));
	pthread_mutex_init(&shm->failure_lock, NULL);
	find_position(shm);
	*out = shm;
	return 0;
}

void ina_shm_free(struct ina_shm *shm)
{
	if (!shm)
		return;
	ina_shm_unwatch(shm);
	for (u32 local = 0; local < shm->local_size; local++)
		ina_fd_close(&shm->link[local]);
	if (shm->header)
		munmap(shm->header, shm->memory_bytes);
	pthread_mutex_destroy(&shm->failure_lock);
	free(shm);
}

/* Puts each rank's ring on its NUMA node, and the shared parts on the leader's. */
static void bind_memory(struct ina_shm *shm)
{
	const struct ina_affinity *affinity = &shm->config.affinity;
	bool leads = ina_shm_leads(shm);

	ina_affinity_bind(affinity, shm->owner.ring,
			  (leads ? 3 : 1) * shm->owner.ring_bytes);
	if (leads)
		ina_affinity_bind(affinity, shm->header, shm->header_bytes);
}

static int map_memory(struct ina_shm *shm, int fd)
{
	void *memory = mmap(NULL, shm->memory_bytes, PROT_READ | PROT_WRITE,
			    MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	madvise(memory, shm->memory_bytes, MADV_DONTFORK);
	shm->header = memory;
	shm->sums = ina_shm_ring(shm, shm->local_size);
	shm->results = ina_shm_ring(shm, shm->local_size + 1);
	shm->owner.ring = ina_shm_ring(shm, shm->local_rank);
	shm->owner.ring_bytes = shm->config.ring_bytes;
	bind_memory(shm);
	return 0;
}

static struct msghdr *handover_header(struct handover *handover)
{
	handover->iov = (struct iovec){ handover->secret, INA_KEY_BYTES };
	handover->message = (struct msghdr){
		.msg_iov = &handover->iov,
		.msg_iovlen = 1,
		.msg_control = handover->control,
		.msg_controllen = CMSG_LEN(sizeof(int)),
	};
	return &handover->message;
}

static int send_memory(int *link, const struct ina_shm_peer *peer, int memory)
{
	struct handover handover = {};
	struct cmsghdr *rights = CMSG_FIRSTHDR(handover_header(&handover));
	int fd = ina_fd_connect("rank", peer->socket);

	if (fd < 0)
		return fd;
	*link = fd;
	memcpy(handover.secret, peer->secret, INA_KEY_BYTES);
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(memory));
	memcpy(CMSG_DATA(rights), &memory, sizeof(memory));
	return sendmsg(fd, &handover.message, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static int cannot_share(int err, char *error)
{
	return ina_explain(
		error, err,
		"cannot share memory with the other ranks of this host: %s; INA_SHM=off does without",
		strerror(-err));
}

int ina_shm_send_memory(struct ina_shm *shm, const struct ina_shm_peer *peers,
			char error[INA_ERROR_BYTES])
{
	int memory, err;

	if (!ina_shm_leads(shm))
		return 0;
	memory = ina_fd_keep(memfd_create("ina", MFD_CLOEXEC));
	if (memory < 0 || ftruncate(memory, shm->memory_bytes))
		err = -errno;
	else
		err = map_memory(shm, memory);
	for (u32 local = 0; !err && local < shm->local_rank; local++)
		err = send_memory(&shm->link[local],
				  &peers[shm->rank_at[local]], memory);
	ina_fd_close(&memory);
	return err ? cannot_share(err, error) : 0;
}

/* Returns the memfd, or -1 if the sender is not the leader. */
static int receive_memory(int link, const struct ina_shm_peer *peer)
{
	struct handover handover = {};
	ssize_t got =
		recvmsg(link, handover_header(&handover), MSG_CMSG_CLOEXEC);
	struct cmsghdr *rights = CMSG_FIRSTHDR(&handover.message);
	socklen_t size = sizeof(struct ucred);
	struct ucred sender;
	int memory;

	if (got < 0 || !rights || rights->cmsg_type != SCM_RIGHTS)
		return -1;
	memcpy(&memory, CMSG_DATA(rights), sizeof(memory));
	ina_fd_keep(memory);
	if (!ina_secrets_equal(handover.secret, peer->secret, INA_KEY_BYTES) ||
	    getsockopt(link, SOL_SOCKET, SO_PEERCRED, &sender, &size) ||
	    sender.uid != peer->uid)
		ina_fd_close(&memory);
	return memory;
}

/*
 * The leader's connection is already queued, perhaps behind those of other
 * processes.
 */
static int accept_memory(struct ina_shm *shm, int listener,
			 const struct ina_shm_peer *peer)
{
	int *link = &shm->link[shm->local_size - 1], memory = -1, err;

	while (memory < 0) {
		ina_fd_close(link);
		*link = accept4(listener, NULL, NULL,
				SOCK_NONBLOCK | SOCK_CLOEXEC);
		if (*link < 0)
			return errno == EAGAIN ? -EACCES : -errno;
		memory = receive_memory(ina_fd_keep(*link), peer);
	}
	err = map_memory(shm, memory);
	ina_fd_close(&memory);
	return err;
}

int ina_shm_attach(struct ina_shm *shm, int listener,
		   const struct ina_shm_peer *self, char error[INA_ERROR_BYTES])
{
	int err = ina_shm_leads(shm) ? 0 : accept_memory(shm, listener, self);

	return err ? cannot_share(err, error) : ina_shm_watch(shm, error);
}
