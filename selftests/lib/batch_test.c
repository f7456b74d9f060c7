// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Batches over loopback: what goes in comes out, whole and in order. */
#include <poll.h>
#include <unistd.h>

#include "kselftest_harness.h"
#include "util/net/batch.h"

#define ENDS 3
#define DATAGRAMS 150
#define PATIENCE_MS 20000

struct end {
	int fd;
	struct ina_addr addr;
	struct ina_inbox in;
	u64 data[INA_INBOX_BATCHES][INA_BATCH_BUFFER / 8];
	struct ina_outbox out;
};

static struct end end[ENDS];

FIXTURE(loopback){};

FIXTURE_VARIANT(loopback)
{
	bool refused; /* the kernel sends no batches without UDP's checksum */
};

FIXTURE_VARIANT_ADD(loopback, in_batches){ false };
FIXTURE_VARIANT_ADD(loopback, where_batches_are_refused){ true };

FIXTURE_SETUP(loopback)
{
	const int no_check = variant->refused;

	for (struct end *e = end; e < end + ENDS; e++) {
		union ina_sockaddr name = {
			.v4 = { AF_INET, 0, { htonl(INADDR_LOOPBACK) } }
		};
		socklen_t size = sizeof(name.v4);

		e->fd = ina_udp_open(true, "");
		ASSERT_EQ(0, bind(e->fd, &name.any, size));
		ASSERT_EQ(0, getsockname(e->fd, &name.any, &size));
		ASSERT_EQ(0, setsockopt(e->fd, SOL_SOCKET, SO_NO_CHECK,
					&no_check, sizeof(no_check)));
		e->addr = ina_addr_from_socket(&name);
		ina_batches_start(e->fd, &e->in, &e->out);
		for (u32 i = 0; i < INA_INBOX_BATCHES; i++)
			e->in.arrived[i].data = e->data[i];
	}
}

FIXTURE_TEARDOWN(loopback)
{
	for (struct end *e = end; e < end + ENDS; e++)
		close(e->fd);
}

/* A run too long for one batch, and then shorter and longer ones by turns. */
static u32 size_of(u32 number)
{
	return sizeof(struct ina_hdr) +
	       INA_GRANULE * (number < 100 ? 4 : number * number % 7);
}

/* How many came as they were sent, before one did not. */
static u32 receive(struct end *e, u32 *batches)
{
	struct pollfd readable = { e->fd, POLLIN, 0 };
	struct ina_packet *packet;
	u32 count = 0, size;

	while (count < DATAGRAMS && poll(&readable, 1, PATIENCE_MS) == 1) {
		*batches += ina_inbox_fill(&e->in, e->fd, MSG_DONTWAIT);
		for (u32 i = 0; i < e->in.count; i++)
			while ((packet = ina_arrived_next(&e->in.arrived[i],
							  &size))) {
				if (size != size_of(count) ||
				    packet->hdr.seq != count ||
				    !ina_packet_intact(packet, size))
					return count;
				count++;
			}
	}
	return count;
}

TEST_F(loopback, mixed_sizes_reach_each_address_in_order)
{
	static u64 data[DATAGRAMS * 32 + sizeof(struct ina_packet)];
	void *at = data;

	for (u32 number = 0; number < DATAGRAMS; number++) {
		struct ina_packet *packet = at;
		u32 size = size_of(number);

		memset(packet, number, size);
		packet->hdr.type = INA_PKT_RESULT;
		packet->hdr.seq = number;
		at += ina_packet_set_check(packet, size - sizeof(packet->hdr));
		for (int to = 1; to < ENDS; to++)
			ina_outbox_add(&end->out, packet, size, NULL,
				       &end[to].addr);
	}
	ina_outbox_send(&end->out);
	for (int to = 1; to < ENDS; to++) {
		u32 batches = 0;

		EXPECT_EQ(DATAGRAMS, receive(&end[to], &batches));
		EXPECT_EQ(variant->refused || end->out.singly,
			  batches == DATAGRAMS);
	}
}

TEST_HARNESS_MAIN
