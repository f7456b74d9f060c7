/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The keys of a scenario file. */
#ifndef INA_SIM_FRONT_KEYS_H
#define INA_SIM_FRONT_KEYS_H

#include "reader.h"

/* The name of each section, for messages. */
extern const char *const scenario_sections[SECTIONS];

/* Reads "@name = @value" into the current section. Returns 0 or -EINVAL. */
int scenario_read_key(struct reader *reader, char *name, char *value);
/* The line on which this section has the key; 0 if it has not. */
u32 scenario_key_line(const struct reader *reader, const char *name);

#endif /* INA_SIM_FRONT_KEYS_H */
