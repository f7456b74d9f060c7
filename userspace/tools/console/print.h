/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Writing JSON and output files. On a failure these exit with status 1. */
#ifndef INA_TOOLS_CONSOLE_PRINT_H
#define INA_TOOLS_CONSOLE_PRINT_H

#include <jansson.h>

/**
 * cli_print_json() - print a command's one JSON document
 * @document: is freed
 */
void cli_print_json(json_t *document);

/**
 * cli_create() - open a file for output
 * @path: is created or truncated
 */
FILE *cli_create(const char *path);

/**
 * cli_close() - close a file, and check that all of it was written
 * @file: from cli_create()
 * @path: for the message
 */
void cli_close(FILE *file, const char *path);

/**
 * cli_save_json() - write a JSON file
 * @path: is created or truncated
 * @document: is freed
 */
void cli_save_json(const char *path, json_t *document);

#endif /* INA_TOOLS_CONSOLE_PRINT_H */
