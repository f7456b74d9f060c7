// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <bpf/bpf.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/if_link.h>
#include <unistd.h>

#include <inad/log/log.h>

#include "attach.h"
#include "interface.h"
#include "state.h"
#include "xdp.h"

const char *const attachment_names[] = { "none", "native", "generic" };

static const char *pin_of(const struct interface *interface)
{
	return state_path("link_%s_%u", attachment_names[interface->attachment],
			  interface->index);
}

/* Returns a descriptor for the caller to close, or a negative errno. */
static int program_for(const struct interface *interface)
{
	int program;

	if (interface->driver == DRIVER_VETH)
		return xdp_entry(interface->index);
	program = fcntl(xdp.program, F_DUPFD_CLOEXEC, 0);
	return program < 0 ? -errno : program;
}

static int attach_as(struct interface *interface, enum attachment attachment)
{
	LIBBPF_OPTS(bpf_link_create_opts, options,
		    .flags = attachment == XDP_NATIVE ? XDP_FLAGS_DRV_MODE :
							XDP_FLAGS_SKB_MODE);
	int program = program_for(interface), link;

	if (program < 0)
		return program;
	link = bpf_link_create(program, interface->index, BPF_XDP, &options);
	close(program);
	if (link < 0)
		return link;
	interface->xdp_link = link;
	interface->attachment = attachment;
	if (pin_of(interface) && bpf_obj_pin(link, pin_of(interface)))
		log_info("cannot pin XDP on %s: %s", interface->name,
			 strerror(errno));
	return 0;
}

static bool occupied(int error)
{
	return error == -EBUSY || error == -EEXIST;
}

/*
 * Generic XDP turns off GRO for the whole interface, so it is used only if the
 * config asks for it. The switch cannot use it, because there a frame's copies share
 * their data.
 */
static bool may_be_generic(void)
{
	return xdp.fast_path && config.host.fast_path == FAST_PATH_GENERIC;
}

static void explain_refusal(struct interface *interface, int error)
{
	char reason[INA_REASON_BYTES], cause[96];

	if (occupied(error))
		strcpy(cause, "another XDP program is there");
	else if (error == -EOPNOTSUPP)
		strcpy(cause, "its driver has no XDP");
	else
		snprintf(
			cause, sizeof(cause),
			"its driver refuses at MTU %u, or with its channels or offloads (%.24s)",
			interface->mtu, strerror(-error));
	snprintf(reason, sizeof(reason), "XDP cannot attach to %s: %.88s",
		 interface->name, cause);
	if (strcmp(reason, interface->reason))
		log_info("%s", reason);
	strcpy(interface->reason, reason);
}

void interface_attach(struct interface *interface)
{
	int error = -EOPNOTSUPP;

	if (interface->attachment)
		return;
	if (!(interface->flags & IFF_LOOPBACK)) {
		error = attach_as(interface, XDP_NATIVE);
		if (error && !occupied(error) && interface->for_host &&
		    may_be_generic())
			error = attach_as(interface, XDP_GENERIC);
	}
	if (error) {
		explain_refusal(interface, error);
		return;
	}
	*interface->reason = '\0';
	log_info("XDP is on %s (%s)", interface->name,
		 attachment_names[interface->attachment]);
}

void interface_detach(struct interface *interface)
{
	*interface->reason = '\0';
	if (!interface->attachment)
		return;
	if (pin_of(interface))
		unlink(pin_of(interface));
	bpf_link_detach(interface->xdp_link);
	close(interface->xdp_link);
	interface->attachment = XDP_NONE;
	log_info("XDP is off %s", interface->name);
}

/* The kernel detaches a link when its device is deleted or leaves the namespace. */
static bool link_is_on(int link, u32 index)
{
	struct bpf_link_info info = {};
	u32 size = sizeof(info);

	return !bpf_obj_get_info_by_fd(link, &info, &size) &&
	       info.type == BPF_LINK_TYPE_XDP && info.xdp.ifindex == index;
}

/* Replaces the program atomically, so that no frame is lost. */
static bool replace_program(int link, const struct interface *interface)
{
	int program = program_for(interface), error;

	if (program < 0)
		return false;
	error = bpf_link_update(link, program, NULL);
	close(program);
	return !error;
}

void interface_adopt_link(const char *name)
{
	const char *number = strchr(name, '_');
	struct interface *interface =
		interface_at(number ? strtoul(number + 1, NULL, 10) : 0);
	const char *path = state_path("link_%s", name);
	bool native = *name == *attachment_names[XDP_NATIVE];
	int link = bpf_obj_get(path);

	if (link >= 0 && interface && link_is_on(link, interface->index) &&
	    (native || may_be_generic()) && replace_program(link, interface)) {
		interface->xdp_link = link;
		interface->attachment = native ? XDP_NATIVE : XDP_GENERIC;
		interface->routed = xdp.fast_path;
		interface->used_at = ina_now_ns();
		return;
	}
	unlink(path);
	if (link < 0)
		return;
	bpf_link_detach(link);
	close(link);
}

void interface_check_link(struct interface *interface)
{
	if (interface->attachment &&
	    !link_is_on(interface->xdp_link, interface->index))
		interface_detach(interface);
}
