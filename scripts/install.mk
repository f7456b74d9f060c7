# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#
# Installation and Debian packages. See docs/guides/install.md.

# install.sh reads PREFIX, DESTDIR and the other folders from the environment,
# where make puts what its command line sets.
.PHONY: install uninstall install-dkms uninstall-dkms deb
install: all
install uninstall install-dkms uninstall-dkms:
	@scripts/install.sh $@ $(VERSION) $(O)

deb:
	@scripts/deb.sh $(VERSION) $(O)
