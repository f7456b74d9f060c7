/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The planners. They read files and compute, and use no sockets. cluster/ is
 * the model that all share. place/ picks a job's GPUs, route/ its merge points
 * and paths between hosts, and path/ its rings inside each host. whole/ joins
 * the three into one plan. trace/ reads job histories for place/ to replay.
 * This folder has what they share: arrays and errors (here), files, tables, and
 * the ranks of a stored plan (launch.h).
 *
 * Nothing here takes a lock: use each object from one thread at a time. Inputs
 * are bounded, so running out of memory ends the program. A function that has
 * an error parameter writes a sentence there when it fails.
 *
 * May use: util.
 */
#ifndef INA_PLAN_BASE_H
#define INA_PLAN_BASE_H

#include <jansson.h>

#include <util/lines.h>
#include <util/must.h>

#define PLAN_ERROR_BYTES 1024

/**
 * plan_strdup() - copy a string, or end the program if memory runs out
 * @text: the string
 *
 * Return: the copy.
 */
char *plan_strdup(const char *text);

/**
 * plan_grow() - make room for one more element, and zero it
 * @array: NULL, or an array that only this function has allocated
 * @count: its elements so far
 * @size: of one element
 *
 * Return: the array, which may have moved.
 */
void *plan_grow(void *array, size_t count, size_t size);

/* Appends a zeroed element to @array, increments @count, and gives its address. */
#define plan_append(array, count)                                 \
	((array) = plan_grow(array, count, sizeof(*(array))), \
	 &(array)[(count)++])

/**
 * plan_ascending() - compare two doubles, for qsort()
 * @left: points to one
 * @right: points to the other
 *
 * Return: -1, 0 or 1.
 */
int plan_ascending(const void *left, const void *right);

/**
 * plan_seconds() - read the monotonic clock
 *
 * Return: the time in seconds.
 */
double plan_seconds(void);

/**
 * plan_explain() - write the reason for a failure
 * @error: gets the text, with control characters replaced by '?'
 * @err: the value to return
 * @format: as for printf()
 * @...: its arguments, which may include @error itself
 *
 * Return: @err.
 */
int plan_explain(char error[PLAN_ERROR_BYTES], int err, const char *format, ...)
	__attribute__((format(printf, 3, 4)));

/**
 * plan_find_leader() - find a node's set in a union-find structure
 * @leaders: each node's parent; paths in it are shortened
 * @node: an index into @leaders
 *
 * Return: the node that represents the set.
 */
u32 plan_find_leader(u32 *leaders, u32 node);

/**
 * plan_json_real() - convert a number to JSON
 * @value: may be infinite or NAN
 *
 * Return: a new real, or null if @value is not finite.
 */
json_t *plan_json_real(double value);

#endif /* INA_PLAN_BASE_H */
