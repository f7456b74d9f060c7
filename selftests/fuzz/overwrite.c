// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "job.h"
#include "overwrite.h"

#define HELD_MAX 4
#define READS_MAX 500000

enum lasting {
	LASTS, /* until the core writes there */
	ONE_READ, /* then the old value is back */
	EVERY_READ, /* whatever the core writes there */
};

struct change {
	void *at;
	u64 value;
	u32 size;
};

static struct {
	u64 random;
	u32 skip, gap, left; /* reads until the next change, and changes */
	enum lasting lasting;
	struct change undo, held[HELD_MAX];
	u32 holds;
	u64 reads;
} writer;

static u64 draw(void)
{
	return ina_scramble(++writer.random);
}

static u64 bad_value(u64 old, u32 size)
{
	u64 bits = draw();

	switch (draw() >> 61) {
	case 0:
		return 0;
	case 1:
		return -1 - (bits >> 62);
	case 2:
		return bits >> 59;
	case 3:
		return old + ((s64)bits >> 60);
	case 4:
		return old + (s16)(bits >> 48);
	case 5:
		return old ^ 1ULL << (bits >> 32) % (8 * size);
	case 6:
		return 1ULL << (bits >> 32) % (8 * size);
	default:
		return bits >> 32 | bits << 32;
	}
}

static void apply(const struct change *change)
{
	memcpy(change->at, &change->value, change->size);
}

static bool is_in_a_flow(const void *at, u32 size)
{
	for (u32 rank = 0; rank < job.hosts; rank++) {
		const void *flow = job.host[rank].memory;

		if (flow && at >= flow &&
		    at + size <= flow + sizeof(struct ina_flow))
			return true;
	}
	return false;
}

static void before_read(void *at, u32 size)
{
	struct change change = { at, 0, size };

	if (!job.overwritten || !is_in_a_flow(at, size))
		return;
	writer.reads++;
	if (writer.undo.size)
		apply(&writer.undo);
	writer.undo.size = 0;
	for (u32 i = 0; i < writer.holds; i++)
		if (writer.held[i].at == at)
			apply(&writer.held[i]);
	if (!writer.left || writer.skip--)
		return;
	writer.left--;
	writer.skip = (draw() >> 32) % writer.gap;
	memcpy(&change.value, at, size);
	if (writer.lasting == ONE_READ)
		writer.undo = change;
	change.value = bad_value(change.value, size);
	apply(&change);
	if (writer.lasting == EVERY_READ && writer.holds < HELD_MAX)
		writer.held[writer.holds++] = change;
}

#define WRAP_LOAD(size)                         \
	void __wrap___asan_load##size(void *at) \
	{                                       \
		__real___asan_load##size(at);   \
		before_read(at, size);          \
	}

WRAP_LOAD(1)
WRAP_LOAD(2)
WRAP_LOAD(4)
WRAP_LOAD(8)

void overwrite_begin(struct input *input)
{
	u32 how = take(input, 1);

	writer.lasting = how % 4 % 3;
	writer.gap = 4 << how / 4 % 8;
	writer.left = 1 << how / 32;
	writer.skip = take(input, 2) % 4096;
	writer.random = take(input, 2) << 16;
	job.overwritten = true;
}

bool overwrite_exhausted(void)
{
	return writer.reads > READS_MAX;
}

void overwrite_end(void)
{
	memset(&writer, 0, sizeof(writer));
}
