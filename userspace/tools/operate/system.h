/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Reading this machine's files, such as those of /proc and /sys. */
#ifndef INA_TOOLS_OPERATE_SYSTEM_H
#define INA_TOOLS_OPERATE_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

/* The time limit for programs such as nft, systemctl and scontrol. */
#define PROGRAM_SECONDS 20

/**
 * file_line() - read a file's first line
 * @path: the file
 * @line: gets the line without its newline, or ""
 * @size: of @line
 *
 * Return: false if the file is empty or cannot be read.
 */
bool file_line(const char *path, char *line, size_t size);

/**
 * file_has() - search a file
 * @path: the file
 * @text: what one of its lines must contain
 *
 * Return: false also if the file cannot be read.
 */
bool file_has(const char *path, const char *text);

#endif /* INA_TOOLS_OPERATE_SYSTEM_H */
