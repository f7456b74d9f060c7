// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A lane keeps a window of fragments in flight, and repairs no loss. From the
 * first answer it warms up, counts, and then keeps sending for a while, so that
 * hosts that began a little later still count under the full load.
 */
#include <poll.h>

#include <core/layout.h>
#include <util/loop.h>
#include <util/must.h>
#include <util/net/batch.h>

#include "load_lane.h"

#define WINDOW_MIN 4
#define WINDOW_MAX 1024
#define BLOCK_MAX 32
/* The window grows while queues add less than this, and shrinks at twice that. */
#define QUEUE_NS (10 * INA_MS)
#define LOST_AFTER_NS (100 * INA_MS)

struct fragment {
	u64 sent_at;
	u8 awaited; /* a bit for each rank that lacks its answer */
};

struct sender {
	struct load_lane *lane;
	u32 ranks;
	struct ina_inbox in[LOAD_RANKS];
	struct ina_outbox out[LOAD_RANKS];
	u8 buffer[INA_INBOX_BATCHES][INA_BATCH_BUFFER]
		__attribute__((aligned(64)));
	struct ina_packet block[LOAD_RANKS][BLOCK_MAX], sum;

	struct fragment fragment[WINDOW_MAX];
	u32 oldest, next,
		blocks; /* fragments from @oldest to @next may be in flight */
	u32 in_flight;
	double window;
	bool slow_start;
	u64 rtt, least_rtt, shrunk_at;
	u64 frames, first_at;
	u64 counted_from, frames_before;
};

static u32 packet_bytes(const struct sender *sender)
{
	return sizeof(struct ina_hdr) + sender->lane->payload;
}

/* Rank r contributes r + 1 times the index, so every sum is exact. */
static void fill(struct ina_packet *packet, u32 payload, u32 factor)
{
	for (u32 i = 0; i < payload / sizeof(float); i++)
		((float *)packet->payload)[i] = (float)(factor * i);
}

static void send_layout(struct sender *sender)
{
	const struct ina_labels flat[LOAD_RANKS] = {};
	struct ina_packet packet = { .hdr = { .type = INA_PKT_LAYOUT,
					      .token = sender->lane->token,
					      .desc = LOAD_RANKS } };

	ina_layout_make(&packet.layout, flat, LOAD_RANKS);
	ina_outbox_add(sender->out, &packet,
		       ina_packet_set_check(&packet, sizeof(packet.layout)),
		       NULL, &sender->lane->to);
	ina_outbox_send(sender->out);
}

static void send_block(struct sender *sender, u32 count, u64 time)
{
	struct load_lane *lane = sender->lane;

	for (u32 rank = 0; rank < sender->ranks; rank++) {
		for (u32 i = 0; i < count; i++) {
			struct ina_packet *packet = &sender->block[rank][i];

			packet->hdr = (struct ina_hdr){
				.type = INA_PKT_CONTRIBUTION,
				.reducer = sender->blocks % LOAD_RANKS,
				.seq = sender->next + i,
				.token = lane->token,
				.desc = INA_DESC(1 << 19, INA_WORD_SUM, 4) |
					INA_DESC_FLOAT,
			};
			ina_ranks_add(&packet->hdr.ranks, rank);
			ina_outbox_add(&sender->out[rank], packet,
				       ina_packet_set_check(packet,
							    lane->payload),
				       NULL, &lane->to);
		}
		ina_outbox_send(&sender->out[rank]);
	}
	for (u32 i = 0; i < count; i++)
		sender->fragment[sender->next++ % WINDOW_MAX] =
			(struct fragment){ time, (1 << sender->ranks) - 1 };
	sender->in_flight += count;
	sender->blocks++;
	lane->sent += count;
}

static void fill_window(struct sender *sender, u64 time)
{
	u32 block = ina_min(ina_max((u32)sender->window / 8, 1), BLOCK_MAX);

	while (sender->in_flight + block <= sender->window &&
	       sender->next - sender->oldest + block <= WINDOW_MAX)
		send_block(sender, block, time);
}

/* Shrinks the window, at most once in a round trip. */
static void shrink(struct sender *sender, const struct fragment *cause,
		   u64 time)
{
	if (cause->sent_at < sender->shrunk_at)
		return;
	sender->window = ina_max((u32)(0.75 * sender->window), WINDOW_MIN);
	sender->slow_start = false;
	sender->shrunk_at = time;
}

static void complete(struct sender *sender, const struct fragment *fragment,
		     u64 time)
{
	u64 rtt = time - fragment->sent_at;

	sender->lane->answered++;
	sender->in_flight--;
	sender->rtt = rtt;
	sender->least_rtt = ina_min(sender->least_rtt, rtt);
	if (rtt > sender->least_rtt + 2 * QUEUE_NS)
		shrink(sender, fragment, time);
	else if (rtt < sender->least_rtt + QUEUE_NS &&
		 sender->window < WINDOW_MAX)
		sender->window += sender->slow_start ? 1 : 0.125;
}

static void retire(struct sender *sender, u64 time)
{
	for (; sender->oldest != sender->next; sender->oldest++) {
		struct fragment *fragment =
			&sender->fragment[sender->oldest % WINDOW_MAX];

		if (!fragment->awaited)
			continue;
		/* Until the first answer the round trip may be of any length. */
		if (time - fragment->sent_at <
		    (sender->rtt ? 2 * sender->rtt + LOST_AFTER_NS :
				   INA_SECOND))
			return;
		sender->in_flight--;
		shrink(sender, fragment, time);
	}
}

static void take(struct sender *sender, u32 rank,
		 const struct ina_packet *packet, u32 size, u64 time)
{
	const struct ina_hdr *hdr = &packet->hdr;
	struct load_lane *lane = sender->lane;
	struct fragment *fragment;

	if (!ina_packet_intact(packet, size) || hdr->token != lane->token)
		return;
	if (hdr->type == INA_PKT_LAYOUT)
		send_layout(sender);
	fragment = &sender->fragment[hdr->seq % WINDOW_MAX];
	if (size != packet_bytes(sender) ||
	    hdr->seq - sender->oldest >= sender->next - sender->oldest ||
	    !fragment->awaited)
		return;
	if (lane->kind == LOAD_SUMS && hdr->type != INA_PKT_RESULT) {
		/* The switch has passed it on, so no result will come. */
		fragment->awaited = 0;
		sender->in_flight--;
		lane->passed++;
		return;
	}
	if (!(fragment->awaited >> rank & 1))
		return;
	lane->wrong +=
		!!memcmp(packet->payload, sender->sum.payload, lane->payload);
	sender->frames++;
	fragment->awaited &= ~(1 << rank);
	if (!fragment->awaited)
		complete(sender, fragment, time);
}

static void receive(struct sender *sender, u32 rank, u64 time)
{
	struct ina_inbox *in = &sender->in[rank];
	struct ina_packet *packet;
	u32 size;

	ina_inbox_fill(in, sender->lane->fd[rank], MSG_DONTWAIT);
	for (u32 i = 0; i < in->count; i++)
		while ((packet = ina_arrived_next(&in->arrived[i], &size)))
			take(sender, rank, packet, size, time);
}

/*
 * Called after answers have come. Counting starts and ends only here, so it covers
 * whole batches. Returns true when the run is over.
 */
static bool count(struct sender *sender, u64 time)
{
	struct load_lane *lane = sender->lane;

	sender->first_at = sender->first_at ?: time;
	if (!sender->counted_from) {
		if (time - sender->first_at >= lane->count_ns / 2)
			sender->counted_from = time;
		sender->frames_before = sender->frames;
		return false;
	}
	if (lane->ns < lane->count_ns) {
		lane->ns = time - sender->counted_from;
		lane->frames = sender->frames - sender->frames_before;
	}
	return time - sender->counted_from >= lane->count_ns * 5 / 4;
}

static void send_load(struct sender *sender)
{
	struct load_lane *lane = sender->lane;
	struct pollfd sockets[LOAD_RANKS];
	bool over = false;

	for (u32 rank = 0; rank < sender->ranks; rank++) {
		sockets[rank] = (struct pollfd){ lane->fd[rank], POLLIN, 0 };
		for (u32 i = 0; i < BLOCK_MAX; i++)
			fill(&sender->block[rank][i], lane->payload, rank + 1);
	}
	fill(&sender->sum, lane->payload,
	     sender->ranks * (sender->ranks + 1) / 2);
	sender->window = 2 * WINDOW_MIN;
	sender->slow_start = true;
	sender->least_rtt = INA_NEVER;
	if (lane->kind == LOAD_SUMS)
		send_layout(sender);
	while (!over && !lane->stop) {
		u64 before = sender->frames, time;

		fill_window(sender, ina_now_ns());
		poll(sockets, sender->ranks, 10);
		time = ina_now_ns();
		for (u32 rank = 0; rank < sender->ranks; rank++)
			if (sockets[rank].revents)
				receive(sender, rank, time);
		retire(sender, time);
		over = sender->frames != before && count(sender, time);
	}
}

static void reflect_batch(struct sender *sender, struct ina_arrived *arrived)
{
	struct ina_packet *packet;
	u32 size;

	while ((packet = ina_arrived_next(arrived, &size)))
		if (ina_packet_intact(packet, size) &&
		    packet->hdr.token == sender->lane->token)
			ina_outbox_add(sender->out, packet, size, NULL,
				       &arrived->batch.remote);
}

static void reflect(struct sender *sender)
{
	struct pollfd socket = { *sender->lane->fd, POLLIN, 0 };

	while (!sender->lane->stop) {
		if (poll(&socket, 1, 10) <= 0)
			continue;
		ina_inbox_fill(sender->in, socket.fd, MSG_DONTWAIT);
		for (u32 i = 0; i < sender->in->count; i++)
			reflect_batch(sender, &sender->in->arrived[i]);
		ina_outbox_send(sender->out);
	}
}

void *load_lane_run(void *argument)
{
	struct sender *sender =
		must(aligned_alloc(__alignof__(*sender), sizeof(*sender)));
	struct load_lane *lane = argument;

	memset(sender, 0, sizeof(*sender));
	sender->lane = lane;
	sender->ranks = lane->kind == LOAD_SUMS ? LOAD_RANKS : 1;
	for (u32 rank = 0; rank < sender->ranks; rank++) {
		/* The ranks are served in turn, so they share the buffers. */
		for (u32 i = 0; i < INA_INBOX_BATCHES; i++)
			sender->in[rank].arrived[i].data = sender->buffer[i];
		ina_batches_start(lane->fd[rank], &sender->in[rank],
				  &sender->out[rank]);
	}
	if (lane->kind == LOAD_REFLECT)
		reflect(sender);
	else
		send_load(sender);
	free(sender);
	lane->done = true;
	return NULL;
}
