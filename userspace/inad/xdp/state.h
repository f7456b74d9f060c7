/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The folder state_dir on a bpffs, where links and maps are pinned so that they
 * outlive inad.
 */
#ifndef INA_INAD_XDP_STATE_H
#define INA_INAD_XDP_STATE_H

#include <control/config/config.h>
#include <control/rank/agent_abi.h>

/* Why nothing is pinned, or "". */
extern char state_unpinned[INA_REASON_BYTES];

/**
 * state_open() - open and lock state_dir
 * @create: make the folder if it is missing
 *
 * Return: 0, -EBUSY if another inad has it, or another negative errno. The reason is
 * in @state_unpinned.
 */
int state_open(bool create);

/* The path of a pin, valid until the next call. NULL if pinning is off. */
const char *state_path(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* inad can refill its own maps, but not the one that holds the flows' memories. */
enum state_part {
	STATE_OWN_MAPS,
	STATE_MEMORIES
};

/* Unpins @part unless it was made for @layout, and records @layout. True if kept. */
bool state_adopt(enum state_part part, const char *layout);
/* Unpins @part. Programs that are attached go on using it. */
void state_remove_maps(enum state_part part);
/* Calls @each with the rest of each name that begins with @prefix. */
void state_each(const char *prefix, void (*each)(const char *rest));

/**
 * state_clear() - detach and unpin everything in state_dir
 */
void state_clear(void);

#endif /* INA_INAD_XDP_STATE_H */
