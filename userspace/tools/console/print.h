/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* Printing that several commands need. */
#ifndef INA_CLI_PRINT_H
#define INA_CLI_PRINT_H

#include <jansson.h>

/* Prints a command's one JSON document, and frees it. */
void cli_print_json(json_t *document);

/* For a drawing or another file of output. These exit with status 1. */
FILE *cli_create(const char *path);
void cli_close(FILE *file, const char *path);
/* Writes @document to a file, and frees it. */
void cli_save_json(const char *path, json_t *document);

#endif /* INA_CLI_PRINT_H */
