// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "batch.h"

#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>

#include "cmsg.h"

static void prepare_receive(struct ina_inbox *in, unsigned int i)
{
	struct ina_arrived *arrived = &in->arrived[i];

	arrived->iov = (struct iovec){ arrived->data, sizeof(arrived->data) };
	in->message[i].msg_hdr = (struct msghdr){
		.msg_name = &arrived->train.name,
		.msg_namelen = sizeof(arrived->train.name),
		.msg_iov = &arrived->iov,
		.msg_iovlen = 1,
		.msg_control = arrived->train.control,
		.msg_controllen = sizeof(arrived->train.control),
	};
}

void ina_trains_start(int fd, struct ina_inbox *in, struct ina_outbox *out)
{
	const int on = 1;

	/* A kernel that has UDP's GRO has its GSO. */
	out->singly = setsockopt(fd, SOL_UDP, UDP_GRO, &on, sizeof(on));
	out->fd = fd;
	for (unsigned int i = 0; i < INA_INBOX_TRAINS; i++)
		prepare_receive(in, i);
}

static void read_cmsg(struct ina_arrived *arrived, const struct cmsghdr *cmsg)
{
	struct ina_train *train = &arrived->train;
	const void *data = CMSG_DATA(cmsg);

	if (ina_cmsg_is(cmsg, SOL_UDP, UDP_GRO)) {
		train->segment = *(const u32 *)data ?: train->segment;
	} else if (ina_cmsg_is(cmsg, SOL_IP, IP_TOS) ||
		   ina_cmsg_is(cmsg, SOL_IPV6, IPV6_TCLASS)) {
		/* A byte and an int: alike, on a little-endian CPU. */
		arrived->ce = IPTOS_ECN(*(const u8 *)data) == IPTOS_ECN_CE;
	} else {
		ina_cmsg_read_local(cmsg, &train->local);
	}
}

unsigned int ina_inbox_fill(struct ina_inbox *in, int fd)
{
	int count =
		recvmmsg(fd, in->message, INA_INBOX_TRAINS, MSG_DONTWAIT, NULL);

	in->count = count < 0 ? 0 : count;
	for (unsigned int i = 0; i < in->count; i++) {
		struct ina_arrived *arrived = &in->arrived[i];
		struct msghdr *message = &in->message[i].msg_hdr;
		struct ina_train *train = &arrived->train;

		train->remote = ina_udp_addr(&train->name);
		train->local = (struct ina_addr){};
		train->bytes = in->message[i].msg_len;
		train->segment = ina_max(train->bytes, 1);
		arrived->taken = 0;
		arrived->ce = false;
		for (struct cmsghdr *cmsg = CMSG_FIRSTHDR(message); cmsg;
		     cmsg = CMSG_NXTHDR(message, cmsg))
			read_cmsg(arrived, cmsg);
		prepare_receive(in, i);
	}
	return in->count;
}

struct ina_packet *ina_arrived_next(struct ina_arrived *arrived, u32 *size)
{
	const struct ina_train *train = &arrived->train;
	u32 at = arrived->taken;

	/* An empty datagram is one too. */
	if (at && at >= train->bytes)
		return NULL;
	arrived->taken += train->segment;
	/* One that follows junk may be misaligned, and counts as junk too. */
	*size = at % INA_GRANULE ? 0 :
				   ina_min(train->bytes - at, train->segment);
	return (void *)arrived->data + at - at % INA_GRANULE;
}

static bool has_room(const struct ina_outbox *out,
		     const struct ina_train *train, u32 size)
{
	return !out->singly && size <= train->segment &&
	       train->bytes % train->segment == 0 &&
	       train->bytes < INA_TRAIN_DATAGRAMS * train->segment &&
	       train->bytes + size <= INA_TRAIN_BYTES;
}

/* Only the last train to an address may grow, or datagrams would overtake. */
static struct ina_leaving *find_train(struct ina_outbox *out, u32 size,
				      const struct ina_addr *from,
				      const struct ina_addr *to)
{
	struct ina_leaving *leaving;

	for (unsigned int i = out->count; i--;) {
		const struct ina_train *train = &out->leaving[i].train;

		if (memcmp(&train->remote, to, sizeof(*to)))
			continue;
		if (has_room(out, train, size) &&
		    !memcmp(&train->local, from, sizeof(*from)))
			return &out->leaving[i];
		break;
	}
	if (out->count == INA_OUTBOX_TRAINS)
		ina_outbox_send(out);
	leaving = &out->leaving[out->count++];
	leaving->train = (struct ina_train){ .remote = *to,
					     .local = *from,
					     .segment = size };
	leaving->parts = 0;
	return leaving;
}

static const struct ina_addr any;

bool ina_outbox_add(struct ina_outbox *out, const struct ina_packet *packet,
		    u32 size, const struct ina_addr *from,
		    const struct ina_addr *to)
{
	struct ina_leaving *leaving = find_train(out, size, from ?: &any, to);
	struct iovec *next = leaving->part + leaving->parts;

	if (leaving->parts && next[-1].iov_base + next[-1].iov_len == packet)
		next[-1].iov_len += size;
	else
		leaving->part[leaving->parts++] =
			(struct iovec){ (void *)packet, size };
	leaving->train.bytes += size;
	return out->singly || leaving->train.bytes + size <= INA_TRAIN_BYTES;
}

static struct msghdr address(struct ina_train *train, struct iovec *part,
			     u32 parts, bool several)
{
	struct msghdr message = {
		.msg_name = &train->name,
		.msg_namelen = ina_udp_name(&train->remote, &train->name),
		.msg_iov = part,
		.msg_iovlen = parts,
		.msg_control = train->control,
	};
	u16 segment = train->segment;

	ina_cmsg_put_source(&message, &train->local);
	if (several)
		ina_cmsg_put(&message, SOL_UDP, UDP_SEGMENT, &segment,
			     sizeof(segment));
	return message;
}

static bool is_several(const struct ina_train *train)
{
	return train->bytes > train->segment;
}

static void send_singly(int fd, struct ina_leaving *leaving)
{
	struct iovec one;
	struct msghdr message = address(&leaving->train, &one, 1, false);

	for (u32 i = 0; i < leaving->parts; i++) {
		const struct iovec *part = &leaving->part[i];

		for (size_t at = 0; at < part->iov_len; at += one.iov_len) {
			one.iov_base = part->iov_base + at;
			one.iov_len = ina_min(part->iov_len - at,
					      leaving->train.segment);
			sendmsg(fd, &message, MSG_DONTWAIT);
		}
	}
}

void ina_outbox_send(struct ina_outbox *out)
{
	int flags = 0;

	for (unsigned int i = 0; i < out->count; i++) {
		struct ina_leaving *leaving = &out->leaving[i];

		out->message[i].msg_hdr = address(&leaving->train,
						  leaving->part, leaving->parts,
						  is_several(&leaving->train));
	}
	for (unsigned int i = 0; i < out->count;) {
		int sent = sendmmsg(out->fd, &out->message[i], out->count - i,
				    flags);
		int err = sent < 0 ? errno : 0;

		if (err == EINTR)
			continue;
		if (err == EAGAIN)
			flags = MSG_DONTWAIT;
		/* IPsec or no checksum offload; or a path's MTU has fallen. */
		if ((err == EIO || err == EINVAL || err == EMSGSIZE) &&
		    is_several(&out->leaving[i].train)) {
			out->singly |= err == EIO;
			send_singly(out->fd, &out->leaving[i]);
		}
		i += sent > 0 ? sent : 1;
	}
	out->count = 0;
}
