#!/bin/bash
# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# The Debian packages. dpkg and DKMS really run, in a mount namespace whose
# /etc, /usr and /var are overlays, so this machine stays as it was.
# shellcheck disable=SC2317 # ktap_run calls them by name

# shellcheck source=selftests/package/common.sh
. "$(dirname "$0")/common.sh"

self=$(realpath "$0")

need_packages() {
	need_command dpkg-buildpackage dh dh_dkms
	[[ -e $shared/deb/log ]] || fresh_make -C "$INA_SOURCE" O="$shared" deb
	compgen -G "$shared/ina_*.deb" >/dev/null || fail "make deb failed"
}

lay_overlays() {
	local folder

	mount -t tmpfs -o mode=755 run /run
	mount -t bpf bpf /sys/fs/bpf
	for folder in etc usr var; do
		mkdir -p /run/overlay/$folder/{upper,work}
		mount -t overlay overlay /$folder \
			-o lowerdir=/$folder,upperdir=/run/overlay/$folder/upper,workdir=/run/overlay/$folder/work
	done
	ip link set lo up
}

# Without package lists, apt finds nothing to fetch beside the packages.
install_as_the_guide_says() {
	mount -t tmpfs lists /var/lib/apt/lists
	ln -s "$shared" build
	bash -ec "sudo() { \"\$@\"; }; $(guide_block install-packages)"
}

# The guide's command, with the installed example.
train_as_the_guide_says() {
	ln -s /usr/share/doc/ina-tools/examples .
	env -u PYTHONPATH -u INA_LIBRARY PET_MONITOR_INTERVAL=0.2 GLOO_SOCKET_IFNAME=lo \
		timeout 200 bash -ec "$(guide_block pytorch-one-host)" >"$TMP/trained"
	expect_match 'accuracy [0-9.]+%' "$TMP/trained"
}

# Runs in the namespace. Each step leaves a mark for the case that judges it.
operate() {
	local release

	release=$(<"$linux/release")
	lay_overlays
	cd "$TMP"
	mkdir -p /lib/modules
	mount -t tmpfs -o mode=755 modules /lib/modules
	mkdir -p "/lib/modules/$release"
	ln -s "$linux/build" "/lib/modules/$release/build"

	install_as_the_guide_says >"$shared/dpkg.log" 2>&1 || fail "$(cat "$shared/dpkg.log")"
	dkms status ina >"$shared/dkms.log"
	cp /lib/modules/"$release"/updates/dkms/ina.ko* "$shared/ina.ko" ||
		fail "$(cat "$shared/dpkg.log")"
	grep -qx ina /usr/lib/modules-load.d/ina.conf
	[[ ! -e /run/overlay/etc/upper/ina/cluster.key ]] || fail "a cluster key came with the packages"
	touch "$shared/installed"

	expect_working_library "$(dpkg -L libina1 | grep 'libina.so.1$')"
	INA_REQUIRE=fast-path,switch timeout 60 /usr/bin/ina lab run --ranks 3 --engine user -- \
		"$TMP/allreduce" >"$TMP/ranks"
	expect_match '^rank 2: the sum of 1 to 3 is 6$' "$TMP/ranks"
	touch "$shared/summed"

	train_as_the_guide_says
	touch "$shared/trained"

	dpkg --purge python3-ina-torch
	[[ ! -e /usr/lib/python3/dist-packages/ina_torch ]]
	dpkg --purge ina libnccl-net-ina ina-dkms ina-tools libina-dev libina-mpi libina-mpich libina1
	find /run/overlay/{etc,usr}/upper -path '*[/b]ina[-./d]*' \( -type f -o -type l \) |
		diff /dev/null -
	touch "$shared/purged"
}

# expect_step MARK
expect_step() {
	need_root
	need_command dkms unshare
	[[ -L /lib ]] || skip "needs a merged /usr"
	grep -qw overlay /proc/filesystems || modprobe -q overlay || skip "needs overlayfs"
	need_packages
	if [[ ! -e $shared/operate.log ]]; then
		linux=$("$INA_SOURCE/scripts/kernel.sh" 6.12)
		linux=$linux shared=$shared TMP=$TMP \
			unshare --mount --net "$self" --operate &>"$shared/operate.log" || true
	fi
	[[ -e $shared/$1 ]] || fail "$(cat "$shared/operate.log")"
}

make_deb_leaves_its_packages_and_clean_sources() {
	local name

	need_packages
	for name in ina ina-dkms libnccl-net-ina ina-tools libina1 libina-dev libina-mpi libina-mpich; do
		dpkg-deb --info "$shared/$name"_*.deb >/dev/null
	done
	[[ ! -e $INA_SOURCE/debian/files && ! -e $INA_SOURCE/debian/tmp ]]
}

lintian_finds_no_error_or_warning() {
	need_command lintian
	need_packages
	lintian --allow-root --fail-on error,warning "$shared"/*.deb
}

dpkg_installs_them_and_dkms_builds_the_module() {
	expect_step installed
	expect_match '^ina/.*: installed' "$shared/dkms.log"
	expect_match 'ina setup --key cluster.key' "$shared/dpkg.log"
}

an_outside_program_builds_and_sums() {
	expect_step summed
}

the_guide_leads_to_a_merged_job() {
	need_root
	need_packages
	PACKAGES=$shared INA_CASE='' expect_status 0 "$INA_SOURCE/selftests/package/guide.sh"
	! grep -q SKIP "$TMP/stdout" || skip "$(sed -n 's/.*# SKIP //p' "$TMP/stdout")"
}

debians_torchrun_trains_on_ina() {
	expect_step trained
}

purging_leaves_no_file() {
	expect_step purged
}

# One boot serves two cases.
expect_guest_step() {
	local package

	need_command qemu-system-x86_64
	expect_step installed
	if [[ ! -e $shared/guest.log ]]; then
		for package in "$shared"/*.deb; do
			dpkg-deb -x "$package" "$shared/root"
		done
		cd "$shared"
		INA_MODULE=$shared/ina.ko "$INA_SOURCE/scripts/guest.sh" --timeout 300 -- \
			"$INA_SOURCE/selftests/package/guest.sh" "$shared/root" &>guest.log ||
			echo "the guest failed" >>guest.log
	fi
	expect_match "^$1\$" "$shared/guest.log"
}

the_dkms_module_sums_with_the_fast_path() {
	expect_guest_step "lab: done"
}

inad_does_its_work_under_systemd() {
	[[ -x /lib/systemd/systemd ]] || skip "needs systemd"
	expect_guest_step "unit: done"
	expect_status 1 grep -x "the guest failed" "$shared/guest.log"
}

if [[ ${1-} == --operate ]]; then
	set -ex
	ktap_dir=$TMP
	operate
	exit
fi
share_folder
ktap_run make_deb_leaves_its_packages_and_clean_sources lintian_finds_no_error_or_warning \
	dpkg_installs_them_and_dkms_builds_the_module an_outside_program_builds_and_sums \
	debians_torchrun_trains_on_ina \
	the_guide_leads_to_a_merged_job purging_leaves_no_file the_dkms_module_sums_with_the_fast_path \
	inad_does_its_work_under_systemd
