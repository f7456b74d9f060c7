// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#include <tools/cli/show.h>
#include <util/clock.h>

#include "screen.h"

#define CLEAR_SCREEN "\033[H\033[J"
/* Bounds the delay in noticing a signal that arrives just before poll(). */
#define POLL_MAX_MS 200

static volatile sig_atomic_t ending, resumed;
static struct termios cooked;
static bool redraws, is_raw;

static void take_signal(int number)
{
	if (number == SIGCONT)
		resumed = true;
	else
		ending = true;
}

/* A background process that touches the terminal gets SIGTTIN or SIGTTOU. */
static bool in_foreground(void)
{
	return tcgetpgrp(STDIN_FILENO) == getpgrp();
}

static void enter_raw_mode(void)
{
	struct termios raw;

	resumed = false;
	if (!redraws || !in_foreground() ||
	    (!is_raw && tcgetattr(STDIN_FILENO, &cooked)))
		return;
	raw = cooked;
	raw.c_lflag &= ~(ICANON | ECHO);
	raw.c_cc[VMIN] = 1;
	is_raw = !tcsetattr(STDIN_FILENO, TCSANOW, &raw);
}

void screen_open(bool may_redraw)
{
	struct sigaction action = { .sa_handler = take_signal,
				    .sa_flags = SA_RESTART };

	redraws = may_redraw && isatty(STDOUT_FILENO) &&
		  strcmp(getenv("TERM") ?: "dumb", "dumb");
	sigaction(SIGINT, &action, NULL);
	sigaction(SIGTERM, &action, NULL);
	sigaction(SIGCONT, &action, NULL);
	enter_raw_mode();
}

void screen_close(void)
{
	if (is_raw && in_foreground())
		tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
}

bool screen_begin(void)
{
	struct winsize size;

	if (!redraws)
		return false;
	if (!ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) && size.ws_row > 1 &&
	    size.ws_col)
		show_limit(size.ws_col, size.ws_row - 1);
	fputs(CLEAR_SCREEN, stdout);
	return true;
}

bool screen_wait(u64 at)
{
	u64 now = ina_now_ns();
	char key;

	do {
		struct pollfd keys = { .fd = STDIN_FILENO, .events = POLLIN };
		u64 left = (ina_max(at, now) - now + INA_MS - 1) / INA_MS;

		if (resumed)
			enter_raw_mode();
		if (poll(&keys, is_raw && in_foreground(),
			 ina_min(left, POLL_MAX_MS)) > 0 &&
		    (read(STDIN_FILENO, &key, 1) != 1 || key == 'q'))
			ending = true;
		now = ina_now_ns();
	} while (!ending && now < at);
	return !ending;
}
