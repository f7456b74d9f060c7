// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause

#include "batch.h"

#include <errno.h>
#include <netinet/ip.h>
#include <netinet/udp.h>
#include <stdlib.h>
#include <sys/sendfile.h>
#include <sys/utsname.h>

#include "cmsg.h"

/*
 * Receive few large batches at a time, so that each is still in the cache when
 * it is processed.
 */
#define LARGE_BATCH_BYTES (INA_BATCH_BUFFER / 4)
#define LARGE_BATCHES 2

static void prepare_receive(struct ina_inbox *in, unsigned int i)
{
	struct ina_arrived *arrived = &in->arrived[i];

	arrived->iov = (struct iovec){ arrived->data, INA_BATCH_BUFFER };
	in->message[i].msg_hdr = (struct msghdr){
		.msg_name = &arrived->batch.name,
		.msg_namelen = sizeof(arrived->batch.name),
		.msg_iov = &arrived->iov,
		.msg_iovlen = 1,
		.msg_control = arrived->batch.control,
		.msg_controllen = sizeof(arrived->batch.control),
	};
}

void ina_batches_start(int fd, struct ina_inbox *in, struct ina_outbox *out)
{
	const int on = 1;

	/* A kernel that has UDP's GRO has its GSO. */
	out->singly = setsockopt(fd, SOL_UDP, UDP_GRO, &on, sizeof(on));
	out->fd = fd;
	in->depth = INA_INBOX_BATCHES;
	in->count = INA_INBOX_BATCHES;
}

static void read_cmsg(struct ina_arrived *arrived, const struct cmsghdr *cmsg)
{
	struct ina_batch *batch = &arrived->batch;
	const void *data = CMSG_DATA(cmsg);

	if (ina_cmsg_is(cmsg, SOL_UDP, UDP_GRO)) {
		batch->segment = *(const u32 *)data ?: batch->segment;
	} else if (ina_cmsg_is(cmsg, SOL_IP, IP_TOS) ||
		   ina_cmsg_is(cmsg, SOL_IPV6, IPV6_TCLASS)) {
		/*
		 * IP_TOS is a byte and IPV6_TCLASS an int; on a little-endian
		 * CPU the first byte serves for both.
		 */
		arrived->ce = IPTOS_ECN(*(const u8 *)data) == IPTOS_ECN_CE;
	} else {
		ina_cmsg_read_local(cmsg, &batch->local);
	}
}

unsigned int ina_inbox_fill(struct ina_inbox *in, int fd, int flags)
{
	int count;

	/*
	 * Only the entries of the last fill have changed, or been given another
	 * buffer.
	 */
	for (unsigned int i = 0; i < in->count; i++)
		prepare_receive(in, i);
	count = recvmmsg(fd, in->message, in->depth, flags, NULL);
	in->count = count < 0 ? 0 : count;
	if (in->count)
		in->depth = INA_INBOX_BATCHES;
	for (unsigned int i = 0; i < in->count; i++) {
		struct ina_arrived *arrived = &in->arrived[i];
		struct msghdr *message = &in->message[i].msg_hdr;
		struct ina_batch *batch = &arrived->batch;

		batch->remote = ina_addr_from_socket(&batch->name);
		batch->local = (struct ina_addr){};
		batch->bytes = in->message[i].msg_len;
		batch->segment = ina_max(batch->bytes, 1);
		arrived->taken = 0;
		arrived->ce = false;
		for (struct cmsghdr *cmsg = CMSG_FIRSTHDR(message); cmsg;
		     cmsg = CMSG_NXTHDR(message, cmsg))
			read_cmsg(arrived, cmsg);
		if (batch->bytes >= LARGE_BATCH_BYTES)
			in->depth = LARGE_BATCHES;
	}
	return in->count;
}

struct ina_packet *ina_arrived_next(struct ina_arrived *arrived, u32 *size)
{
	const struct ina_batch *batch = &arrived->batch;
	u32 at = arrived->taken;

	/* The first call always returns a datagram, even an empty one. */
	if (at && at >= batch->bytes)
		return NULL;
	arrived->taken += batch->segment;
	/*
	 * A segment size that is no multiple of the granule misaligns later
	 * datagrams: report them as empty.
	 */
	*size = at % INA_GRANULE ? 0 :
				   ina_min(batch->bytes - at, batch->segment);
	return arrived->data + at - at % INA_GRANULE;
}

static bool has_room(const struct ina_outbox *out,
		     const struct ina_batch *batch, u32 size)
{
	return !out->singly && size <= batch->segment &&
	       batch->bytes % batch->segment == 0 &&
	       batch->bytes < INA_BATCH_DATAGRAMS * batch->segment &&
	       batch->bytes + size <= INA_BATCH_BYTES;
}

/* Only the last batch to an address may grow, or datagrams would overtake. */
static struct ina_leaving *find_batch(struct ina_outbox *out, u32 size,
				      const struct ina_addr *from,
				      const struct ina_addr *to)
{
	for (unsigned int i = out->count; i--;) {
		const struct ina_batch *batch = &out->leaving[i].batch;

		if (memcmp(&batch->remote, to, sizeof(*to)))
			continue;
		if (!out->leaving[i].closed && has_room(out, batch, size) &&
		    !memcmp(&batch->local, from, sizeof(*from)))
			return &out->leaving[i];
		break;
	}
	return NULL;
}

static struct ina_leaving *open_batch(struct ina_outbox *out, u32 segment,
				      const struct ina_addr *from,
				      const struct ina_addr *to)
{
	struct ina_leaving *leaving;

	if (out->count == INA_OUTBOX_BATCHES)
		ina_outbox_send(out);
	leaving = &out->leaving[out->count++];
	leaving->batch.remote = *to;
	leaving->batch.local = *from;
	leaving->batch.segment = segment;
	leaving->batch.bytes = 0;
	leaving->parts = 0;
	leaving->closed = false;
	return leaving;
}

static void append(struct ina_leaving *leaving, const void *data, u32 bytes)
{
	struct iovec *next = leaving->part + leaving->parts;

	if (leaving->parts && next[-1].iov_base + next[-1].iov_len == data)
		next[-1].iov_len += bytes;
	else
		leaving->part[leaving->parts++] =
			(struct iovec){ (void *)data, bytes };
	leaving->batch.bytes += bytes;
}

bool ina_outbox_add(struct ina_outbox *out, const struct ina_packet *packet,
		    u32 size, const struct ina_addr *from,
		    const struct ina_addr *to)
{
	static const struct ina_addr any;
	/*
	 * Send a padded ping alone: it tests the MTU, which virtual links do
	 * not enforce on a GSO batch.
	 */
	bool alone = size > sizeof(packet->hdr) &&
		     packet->hdr.type == INA_PKT_PING;
	struct ina_leaving *leaving;

	from = from ?: &any;
	leaving = alone ? NULL : find_batch(out, size, from, to);
	leaving = leaving ?: open_batch(out, size, from, to);
	leaving->closed = alone;
	append(leaving, packet, size);
	return out->singly || leaving->batch.bytes + size <= INA_BATCH_BYTES;
}

void ina_outbox_add_batch(struct ina_outbox *out, const struct ina_batch *batch,
			  const void *data)
{
	append(open_batch(out, batch->segment, &batch->local, &batch->remote),
	       data, batch->bytes);
}

static struct msghdr address(struct ina_batch *batch, struct iovec *part,
			     u32 parts, bool several)
{
	struct msghdr message = {
		.msg_name = &batch->name,
		.msg_namelen = ina_addr_to_socket(&batch->remote, &batch->name),
		.msg_iov = part,
		.msg_iovlen = parts,
		.msg_control = batch->control,
	};
	u16 segment = batch->segment;

	ina_cmsg_put_source(&message, &batch->local);
	if (several)
		ina_cmsg_put(&message, SOL_UDP, UDP_SEGMENT, &segment,
			     sizeof(segment));
	return message;
}

static bool is_several(const struct ina_batch *batch)
{
	return batch->bytes > batch->segment;
}

static void send_singly(int fd, struct ina_leaving *leaving)
{
	struct iovec one;
	struct msghdr message = address(&leaving->batch, &one, 1, false);

	for (u32 i = 0; i < leaving->parts; i++) {
		const struct iovec *part = &leaving->part[i];

		for (size_t at = 0; at < part->iov_len; at += one.iov_len) {
			one.iov_base = part->iov_base + at;
			one.iov_len = ina_min(part->iov_len - at,
					      leaving->batch.segment);
			sendmsg(fd, &message, MSG_DONTWAIT);
		}
	}
}

void ina_outbox_send(struct ina_outbox *out)
{
	int flags = 0;

	for (unsigned int i = 0; i < out->count; i++) {
		struct ina_leaving *leaving = &out->leaving[i];

		out->message[i].msg_hdr = address(&leaving->batch,
						  leaving->part, leaving->parts,
						  is_several(&leaving->batch));
	}
	for (unsigned int i = 0; i < out->count;) {
		int sent = sendmmsg(out->fd, &out->message[i], out->count - i,
				    flags);
		int err = sent < 0 ? errno : 0;

		/* ECONNREFUSED only reports the ICMP error of an earlier datagram. */
		if (err == EINTR || err == ECONNREFUSED)
			continue;
		if (err == EAGAIN)
			flags = MSG_DONTWAIT;
		/*
		 * GSO was refused: EIO with IPsec or without checksum offload,
		 * the others if a path's MTU has fallen.
		 */
		if ((err == EIO || err == EINVAL || err == EMSGSIZE) &&
		    is_several(&out->leaving[i].batch)) {
			out->singly |= err == EIO;
			send_singly(out->fd, &out->leaving[i]);
		}
		i += sent > 0 ? sent : 1;
	}
	out->count = 0;
}

bool ina_batch_splices(void)
{
	struct utsname system;
	long major;
	char *rest;

	/* Earlier kernels send each page of an IPv6 socket as a datagram. */
	uname(&system);
	major = strtol(system.release, &rest, 10);
	return major > 6 || (major == 6 && strtol(rest + 1, NULL, 10) >= 5);
}

int ina_batch_splice(int fd, struct ina_batch *batch, int file, off_t offset)
{
	struct msghdr message = address(batch, NULL, 0, is_several(batch));
	ssize_t sent;
	int err;

	/* sendfile() takes no address. It goes on with the datagram begun here. */
	if (sendmsg(fd, &message, MSG_MORE) < 0)
		return -errno;
	sent = sendfile(fd, file, &offset, batch->bytes);
	if (sent == batch->bytes)
		return 0;
	err = sent < 0 ? errno : EIO;
	/* Ends that datagram, or the next one would be added to it. */
	send(fd, NULL, 0, MSG_DONTWAIT);
	return -err;
}
