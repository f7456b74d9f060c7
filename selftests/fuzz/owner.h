/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Steps of the host target: what applications and inad ask of the hosts. */
#ifndef INA_FUZZ_OWNER_H
#define INA_FUZZ_OWNER_H

#include "fuzz.h"

void owner_post(struct input *input);
void owner_route(struct input *input);
void owner_share(struct input *input);
void owner_size_blocks(struct input *input);
void owner_plan_groups(struct input *input);
void owner_close(struct input *input);
void owner_hold_back(struct input *input);

#endif /* INA_FUZZ_OWNER_H */
