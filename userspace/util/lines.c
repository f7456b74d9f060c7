// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdlib.h>

#include "lines.h"
#include "text.h"

#define FIRST_BYTES 4096
#define BOM "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

/*
 * Converts UTF-16 with a byte order mark, as PowerShell writes it. Leaves other
 * text alone.
 */
static void decode_utf16(char **text, size_t *size)
{
	size_t left = *size, room = left * 2;
	char *from = *text, *utf8, *to;
	iconv_t decoder;

	if (strncmp(from, "\xff\xfe", 2) && strncmp(from, "\xfe\xff", 2))
		return;
	decoder = iconv_open("UTF-8", "UTF-16");
	if ((long)decoder == -1)
		return;
	to = utf8 = calloc(room + 1, 1);
	if (utf8 && !iconv(decoder, &from, &left, &to, &room)) {
		free(*text);
		*text = utf8;
		*size = to - utf8;
	} else {
		free(utf8);
	}
	iconv_close(decoder);
}

/* Stops once it has more than @most bytes. NULL without memory. */
static char *read_text(FILE *file, size_t most, size_t *size)
{
	char *text = NULL, *more;

	for (size_t room = FIRST_BYTES;; room = ina_min(2 * room, most + 1)) {
		more = realloc(text, room + 1);
		if (!more) {
			free(text);
			return NULL;
		}
		text = more;
		*size += fread(text + *size, 1, room - *size, file);
		if (feof(file) || ferror(file) || *size > most)
			break;
	}
	text[*size] = '\0';
	more = realloc(text, *size + 1);
	return more ?: text;
}

int ina_lines_open(struct ina_lines *lines, const char *path, size_t most,
		   char error[INA_ERROR_BYTES])
{
	FILE *file = fopen(path, "re");
	size_t size = 0;
	char *text = file ? read_text(file, most, &size) : NULL;
	int cause = !text || ferror(file) ? errno : 0;

	*lines = (struct ina_lines){ .text = text };
	if (file)
		fclose(file);
	if (!text || cause)
		return ina_explain(error, -EIO, "cannot read %.400s: %s", path,
				   strerror(cause));
	if (size > most)
		return ina_explain(error, -EINVAL,
				   "the file has more than %zu bytes", most);
	decode_utf16(&lines->text, &size);
	text = lines->text;
	if (strlen(text) != size)
		return ina_explain(error, -EINVAL,
				   "the file has NUL bytes; save it as UTF-8");
	lines->rest = text;
	if (!strncmp(text, BOM, strlen(BOM)))
		lines->rest += strlen(BOM);
	return 0;
}

char *ina_lines_next_whole(struct ina_lines *lines)
{
	char *line = lines->rest, *end;

	if (!line || !*line)
		return NULL;
	end = line + strcspn(line, "\r\n");
	lines->rest = end + (strncmp(end, "\r\n", 2) ? !!*end : 2);
	lines->line++;
	*end = '\0';
	return line;
}

char *ina_lines_next(struct ina_lines *lines)
{
	char *line = ina_lines_next_whole(lines);

	return line ? ina_trim(line) : NULL;
}

void ina_lines_close(struct ina_lines *lines)
{
	free(lines->text);
}

char *ina_trim(char *text)
{
	size_t length;

	text += strspn(text, " \t");
	for (length = strlen(text); length && isspace((u8)text[length - 1]);)
		text[--length] = '\0';
	return text;
}

int ina_split_setting(char *line, char **name, char **value,
		      char error[INA_ERROR_BYTES])
{
	*name = *value = NULL;
	for (char *c = line; *c; c++) {
		if (*c == '#' && (c == line || isblank((u8)c[-1]))) {
			*c = '\0';
			break;
		}
		if (iscntrl((u8)*c) && !isspace((u8)*c))
			return ina_explain(error, -EINVAL,
					   "a control character (0x%02x)", *c);
	}
	line = ina_trim(line);
	if (!*line)
		return 0;
	if (strstr(line, NO_BREAK_SPACE))
		return ina_explain(error, -EINVAL,
				   "a no-break space; type a plain one");
	if (*line == '[') {
		*name = line;
		return 0;
	}
	*name = ina_trim(strsep(&line, "="));
	if (!line)
		return ina_explain(error, -EINVAL,
				   "\"%.64s\" is not of the form key = value",
				   *name);
	*value = ina_trim(line);
	if (**value == '"' || **value == '\'')
		return ina_explain(error, -EINVAL,
				   "write the value of %.64s without quotes",
				   *name);
	return 0;
}
