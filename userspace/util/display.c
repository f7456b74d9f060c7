// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <core/types.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "display.h"

bool ina_is_displayable(const char *text)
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

struct number_text ina_format_number(double number, int digits)
{
	struct number_text out;
	char *end;
	int decimals;

	snprintf(out.text, sizeof(out.text), "%.*e", digits - 1, number);
	end = strchr(out.text, 'e');
	if (!end)
		return out;
	decimals = digits - 1 - (int)strtol(end + 1, NULL, 10);
	snprintf(out.text, sizeof(out.text), "%.*f",
		 decimals < 0 ? 0 : decimals, number);
	end = out.text + strlen(out.text);
	while (decimals-- > 0 && end[-1] == '0')
		end--;
	end[-(end[-1] == '.')] = '\0';
	return out;
}
