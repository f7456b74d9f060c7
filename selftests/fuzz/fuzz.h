/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* What every fuzz target has, and may use. */
#ifndef INA_FUZZ_H
#define INA_FUZZ_H

#include <core/types.h>
#include <stdio.h>

/* What is left of the input. Past its end, all is zeros. */
struct input {
	const u8 *data;
	size_t size;
};

/* Each target defines it. False: the input is too slow to be worth keeping. */
bool fuzz(struct input *input);

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const u8 *data, size_t size);

void fuzz_fail(const char *file, int line, const char *claim)
	__attribute__((noreturn));
#define MUST(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim))

/* Declares what __wrap_NAME() stands in for. */
#define REAL(name) extern typeof(name) __real_##name

void take_bytes(struct input *input, void *to, size_t size);
/* A little-endian number of up to 8 @bytes. */
u64 take(struct input *input, size_t bytes);

/* Up to the next NUL, which it passes. Returns the length, at most @room - 1. */
size_t take_text(struct input *input, char *to, size_t room);
/* Changes some of the @size bytes at @data; a zero byte changes none. */
void take_patch(struct input *input, void *data, size_t size);

/* An input that is a script: each step is a letter, then what that takes. */
struct step {
	u8 letter;
	void (*run)(struct input *input);
};

/* @steps end with an empty one. A byte that is no step's letter stands for one. */
void take_steps(struct input *input, const struct step *steps, u32 most);

/* Padding counts too, as the copy was made by memcpy(). */
static inline bool unchanged(const void *copy, const void *now, size_t size)
{
	return !memcmp(copy, now, size);
}

/* A refusal must say why. */
#define MUST_EXPLAIN(error) MUST(*(error) && memchr(error, 0, sizeof(error)))

/* Where reports go that are made only to see that they can be. */
extern FILE *nowhere;

#endif /* INA_FUZZ_H */
