/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Keys for a lab's cluster and its jobs. */
#ifndef INA_TOOLS_LAB_PROGRAMS_KEY_H
#define INA_TOOLS_LAB_PROGRAMS_KEY_H

#include <stddef.h>

/* Fills @text with random hexadecimal digits and a final NUL. */
void key_generate(char *text, size_t size);

#endif /* INA_TOOLS_LAB_PROGRAMS_KEY_H */
