/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/* The skeletons that bpftool makes of the XDP programs. */
#ifndef INA_INAD_XDP_XDP_SKELETON_H
#define INA_INAD_XDP_XDP_SKELETON_H

#include <bpf/libbpf.h>

#ifdef __clang_analyzer__
/* The analyzer assumes that a system header's function frees nothing. */
void destroy_skeleton(struct bpf_object_skeleton *skeleton);
#define bpf_object__destroy_skeleton destroy_skeleton
#endif

#include <entry_bpf.skel.h>
#include <ina_bpf.skel.h>

#endif /* INA_INAD_XDP_XDP_SKELETON_H */
