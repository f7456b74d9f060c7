// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Sends its argument, a JSON request, to inad and prints the reply. */
#include <err.h>

#include <control/client.h>

int main(int argc, char **argv)
{
	char error[INA_ERROR_BYTES];
	json_t *reply;

	if (argc != 2)
		errx(2, "usage: request JSON");
	reply = inad_request(NULL, json_loads(argv[1], 0, NULL), error);
	if (!reply)
		errx(1, "%s", error);
	json_dumpf(reply, stdout, JSON_INDENT(1));
	json_decref(reply);
	return 0;
}
