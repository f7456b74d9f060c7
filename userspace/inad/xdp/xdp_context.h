/* SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause */
/*
 * The XDP programs pass their context to global functions. The verifier recognises
 * such an argument by its type, which it looks up in the kernel's BTF. Without
 * kernel BTF, Linux 6.8 and later accept a void pointer tagged "arg:ctx" instead.
 * Older kernels do not, so the tag cannot be in the source, and is added before
 * loading.
 */
#ifndef INAD_XDP_CONTEXT_H
#define INAD_XDP_CONTEXT_H

#include <bpf/btf.h>
#include <bpf/libbpf.h>
#include <errno.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

static inline bool kernel_needs_tags(void)
{
	struct utsname name;

	return access("/sys/kernel/btf/vmlinux", F_OK) && !uname(&name) &&
	       strverscmp(name.release, "6.8") >= 0;
}

static inline struct btf_param *first_parameter(struct btf *btf, __u32 id)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	if (!btf_is_func(type) || btf_vlen(type) != BTF_FUNC_GLOBAL)
		return NULL;
	type = btf__type_by_id(btf, type->type);
	return btf_vlen(type) ? btf_params(type) : NULL;
}

static inline bool points_to(const struct btf *btf, __u32 id, __u32 target)
{
	const struct btf_type *type = btf__type_by_id(btf, id);

	return btf_is_ptr(type) && type->type == target;
}

/**
 * xdp_context_adapt() - tag the context arguments, if this kernel needs that
 * @object: opened, and not yet loaded
 *
 * Return: 0 or a negative errno.
 */
static inline int xdp_context_adapt(struct bpf_object *object)
{
	struct btf *btf = bpf_object__btf(object);
	int context, opaque;

	if (!kernel_needs_tags())
		return 0;
	context = btf__find_by_name_kind(btf, "xdp_md", BTF_KIND_STRUCT);
	opaque = btf__add_ptr(btf, 0);
	if (context < 0 || opaque < 0)
		return -errno;
	for (int id = 1; id < opaque; id++) {
		struct btf_param *first = first_parameter(btf, id);

		/* Functions share prototypes, so it may be changed already. */
		if (!first || (first->type != (__u32)opaque &&
			       !points_to(btf, first->type, context)))
			continue;
		first->type = opaque;
		if (btf__add_decl_tag(btf, "arg:ctx", id, 0) < 0)
			return -errno;
	}
	return 0;
}

#endif /* INAD_XDP_CONTEXT_H */
