// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <err.h>
#include <sys/random.h>

#include "key.h"

void key_generate(char *text, size_t size)
{
	if (getentropy(text, size))
		err(1, "cannot get random bytes");
	for (size_t i = 0; i < size - 1; i++)
		text[i] = "0123456789abcdef"[text[i] & 15];
	text[size - 1] = '\0';
}
