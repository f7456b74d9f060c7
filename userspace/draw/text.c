// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/types.h>
#include <jansson.h>

#include "text.h"

bool draw_is_text(const char *text)
{
	json_t *utf8 = json_string(text);

	if (!utf8)
		return false;
	json_decref(utf8);
	for (const u8 *c = (const u8 *)text; *c; c++) {
		bool c1_control = c[0] == 0xc2 && c[1] < 0xa0;
		bool not_xml = c[0] == 0xef && c[1] == 0xbf && c[2] >= 0xbe;

		if (*c < ' ' || *c == 0x7f || c1_control || not_xml)
			return false;
	}
	return true;
}
