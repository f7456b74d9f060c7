// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * The leader makes memory that has no name, and hands it to the sockets that
 * its ranks' cards name. Those were bound before they were made known, so no
 * stranger gets it; and an invitation counts only with the secret on the card.
 */
#include <core/handshake/handshake.h>
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include "internal.h"
#include "util/private_fd.h"
#include "util/text.h"

struct invitation {
	u8 secret[INA_KEY_BYTES];
	struct iovec iov;
	struct msghdr message;
	size_t control[CMSG_SPACE(sizeof(int)) / sizeof(size_t)];
};

static void take_seat(struct ina_local *local)
{
	const struct ina_roster *roster = &local->roster;
	size_t page = sysconf(_SC_PAGESIZE);

	local->host = roster->host_of[local->config.rank];
	local->seats = ina_roster_count(roster, local->host);
	local->rank_at = &roster->order[roster->first[local->host]];
	while (local->rank_at[local->seat] != local->config.rank)
		local->seat++;
	for (u32 seat = 0; seat < local->seats; seat++) {
		u32 lower = 0;

		for (u32 other = 0; other < local->seats; other++)
			lower += local->rank_at[other] < local->rank_at[seat];
		local->by_rank[lower] = seat;
	}
	local->even = true;
	for (u32 host = 0; host < roster->hosts; host++)
		local->even &= ina_roster_count(roster, host) == local->seats;

	local->board_bytes =
		(sizeof(struct ina_board) +
		 local->seats * sizeof(struct ina_seat) + page - 1) /
		page * page;
	local->memory_bytes =
		local->board_bytes +
		(local->seats + 2) * (size_t)local->config.ring_bytes;
}

int ina_local_new(const struct ina_roster *roster,
		  const struct ina_owner_config *config, struct ina_local **out,
		  char error[INA_ERROR_BYTES])
{
	struct ina_local *local = calloc(1, sizeof(*local));

	if (!local)
		return ina_explain(error, -ENOMEM, "out of memory");
	local->roster = *roster;
	local->config = *config;
	local->timeout_ms = config->timeout_ms;
	local->timer = -1;
	memset(local->link, -1, sizeof(local->link));
	pthread_mutex_init(&local->verdict_lock, NULL);
	take_seat(local);
	*out = local;
	return 0;
}

void ina_local_free(struct ina_local *local)
{
	if (!local)
		return;
	ina_local_unwatch(local);
	for (u32 seat = 0; seat < local->seats; seat++)
		ina_fd_close(&local->link[seat]);
	if (local->board)
		munmap(local->board, local->memory_bytes);
	pthread_mutex_destroy(&local->verdict_lock);
	free(local);
}

/* Each rank has its own ring near it, and the leader what all share. */
static void bind_memory(struct ina_local *local)
{
	const struct ina_affinity *affinity = &local->config.affinity;
	bool leads = ina_local_leads(local);

	ina_affinity_bind(affinity, local->owner.ring,
			  (leads ? 3 : 1) * local->owner.ring_bytes);
	if (leads)
		ina_affinity_bind(affinity, local->board, local->board_bytes);
}

static int map_memory(struct ina_local *local, int fd)
{
	void *memory = mmap(NULL, local->memory_bytes, PROT_READ | PROT_WRITE,
			    MAP_SHARED, fd, 0);

	if (memory == MAP_FAILED)
		return -errno;
	madvise(memory, local->memory_bytes, MADV_DONTFORK);
	local->board = memory;
	local->sums = ina_local_ring(local, local->seats);
	local->results = ina_local_ring(local, local->seats + 1);
	local->owner.ring = ina_local_ring(local, local->seat);
	local->owner.ring_bytes = local->config.ring_bytes;
	bind_memory(local);
	return 0;
}

static struct msghdr *envelope(struct invitation *invitation)
{
	invitation->iov = (struct iovec){ invitation->secret, INA_KEY_BYTES };
	invitation->message = (struct msghdr){
		.msg_iov = &invitation->iov,
		.msg_iovlen = 1,
		.msg_control = invitation->control,
		.msg_controllen = CMSG_LEN(sizeof(int)),
	};
	return &invitation->message;
}

static int invite(int *link, const struct ina_card *card, int memory)
{
	struct invitation invitation = {};
	struct cmsghdr *rights = CMSG_FIRSTHDR(envelope(&invitation));
	int fd = ina_fd_connect("rank", card->door);

	if (fd < 0)
		return fd;
	*link = fd;
	memcpy(invitation.secret, card->secret, INA_KEY_BYTES);
	rights->cmsg_level = SOL_SOCKET;
	rights->cmsg_type = SCM_RIGHTS;
	rights->cmsg_len = CMSG_LEN(sizeof(memory));
	memcpy(CMSG_DATA(rights), &memory, sizeof(memory));
	return sendmsg(fd, &invitation.message, MSG_NOSIGNAL) < 0 ? -errno : 0;
}

static int cannot_share(int err, char *error)
{
	return ina_explain(
		error, err,
		"cannot share memory with the other ranks of this host: %s; INA_SHM=off does without",
		strerror(-err));
}

int ina_local_invite(struct ina_local *local, const struct ina_card *cards,
		     char error[INA_ERROR_BYTES])
{
	int memory, err;

	if (!ina_local_leads(local))
		return 0;
	memory = ina_fd_keep(memfd_create("ina", MFD_CLOEXEC));
	if (memory < 0 || ftruncate(memory, local->memory_bytes))
		err = -errno;
	else
		err = map_memory(local, memory);
	for (u32 seat = 0; !err && seat < local->seat; seat++)
		err = invite(&local->link[seat], &cards[local->rank_at[seat]],
			     memory);
	ina_fd_close(&memory);
	return err ? cannot_share(err, error) : 0;
}

/* Returns the memory, or -1 if the caller is not the leader. */
static int read_invitation(int link, const struct ina_card *card)
{
	struct invitation invitation = {};
	ssize_t got = recvmsg(link, envelope(&invitation), MSG_CMSG_CLOEXEC);
	struct cmsghdr *rights = CMSG_FIRSTHDR(&invitation.message);
	socklen_t size = sizeof(struct ucred);
	struct ucred peer;
	int memory;

	if (got < 0 || !rights || rights->cmsg_type != SCM_RIGHTS)
		return -1;
	memcpy(&memory, CMSG_DATA(rights), sizeof(memory));
	ina_fd_keep(memory);
	if (!ina_keys_equal(invitation.secret, card->secret) ||
	    getsockopt(link, SOL_SOCKET, SO_PEERCRED, &peer, &size) ||
	    peer.uid != card->uid)
		ina_fd_close(&memory);
	return memory;
}

/* The leader's call is in the queue already, perhaps behind strangers'. */
static int accept_invitation(struct ina_local *local, int door,
			     const struct ina_card *card)
{
	int *link = &local->link[local->seats - 1], memory = -1, err;

	while (memory < 0) {
		ina_fd_close(link);
		*link = accept4(door, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
		if (*link < 0)
			return errno == EAGAIN ? -EACCES : -errno;
		memory = read_invitation(ina_fd_keep(*link), card);
	}
	err = map_memory(local, memory);
	ina_fd_close(&memory);
	return err;
}

int ina_local_enter(struct ina_local *local, int door,
		    const struct ina_card *card, char error[INA_ERROR_BYTES])
{
	int err = ina_local_leads(local) ? 0 :
					   accept_invitation(local, door, card);

	return err ? cannot_share(err, error) : ina_local_watch(local, error);
}
