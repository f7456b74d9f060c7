/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * LAB_DIR has a folder for each node, with a link to its network namespace, its
 * address, and its inad's files. Any process in the lab enters a node through it.
 */
#ifndef INA_TOOLS_LAB_DIRECTORY_H
#define INA_TOOLS_LAB_DIRECTORY_H

#include <stdio.h>
#include <sys/types.h>

#include "tools/lab/topology/nodes.h"

/**
 * directory_mount() - enter a new mount namespace, and make LAB_DIR there
 */
void directory_mount(void);

/**
 * directory_add_node() - make a node's folder
 * @node: the caller must keep its @netns open while the lab runs
 */
void directory_add_node(const struct node *node);

/**
 * directory_create() - create a file for writing
 * @node: a folder in LAB_DIR, or "."
 * @name: the file's name
 * @mode: its permissions, whatever the umask
 *
 * Return: a stream for directory_close().
 */
FILE *directory_create(const char *node, const char *name, mode_t mode);

/**
 * directory_close() - close a file, and exit if a write to it has failed
 * @file: from directory_create()
 */
void directory_close(FILE *file);

/**
 * node_enter() - move the caller into a node's namespaces
 * @node: the node's name
 *
 * Also points INA_AGENT at the node's inad.
 */
void node_enter(const char *node);

#endif /* INA_TOOLS_LAB_DIRECTORY_H */
