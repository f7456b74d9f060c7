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

/* Takes state_dir for this process alone. -EBUSY if another inad has it. */
int state_open(bool create);
/* Where @name is pinned, until the next call. NULL if nothing is. */
const char *state_path(const char *format, ...)
	__attribute__((format(printf, 1, 2)));

/* inad can fill its own maps again, but not the one that holds flows' memories. */
enum state_part {
	STATE_OWN_MAPS,
	STATE_MEMORIES
};

/* Unpins @part unless it is marked @layout, then marks it. True if it stayed. */
bool state_adopt(enum state_part part, const char *layout);
/* Unpins @part. Programs that are attached go on using it. */
void state_remove_maps(enum state_part part);
/* Calls @each with the rest of each name that begins with @prefix. */
void state_each(const char *prefix, void (*each)(const char *rest));
/* Detaches and unpins everything. */
void state_clear(void);

#endif /* INA_INAD_XDP_STATE_H */
