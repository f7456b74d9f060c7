// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* Takes an interface's XDP hook with a program that passes everything. */
#include <bpf/bpf.h>
#include <bpf/libbpf.h>
#include <err.h>
#include <net/if.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	static const struct bpf_insn pass[] = {
		{ .code = BPF_ALU64 | BPF_MOV | BPF_K, .imm = XDP_PASS },
		{ .code = BPF_JMP | BPF_EXIT },
	};
	int program;

	if (argc != 2 || !getenv("INA_LAB"))
		errx(2, "usage, inside a lab: other_xdp INTERFACE");
	program = bpf_prog_load(BPF_PROG_TYPE_XDP, "other", "GPL", pass,
				sizeof(pass) / sizeof(*pass), NULL);
	if (program < 0 ||
	    bpf_xdp_attach(if_nametoindex(argv[1]), program, 0, NULL))
		err(1, "cannot attach to %s", argv[1]);
	return 0;
}
