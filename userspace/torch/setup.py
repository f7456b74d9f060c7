# SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
"""Packs the checkout's libina, if it is built, for hosts that have none installed."""

import os
from pathlib import Path

from setuptools import Distribution, setup
from setuptools.command.build_py import build_py

CHECKOUT = Path(__file__).resolve().parent.parent.parent
LIBRARY = CHECKOUT / os.environ.get("INA_BUILD", "build") / "lib/libina.so.1"


class BuildWithLibrary(build_py):  # type: ignore[misc]
    def run(self) -> None:
        super().run()
        packed = Path(self.build_lib, "ina_torch", LIBRARY.name)
        packed.unlink(missing_ok=True)
        if LIBRARY.exists() and packed.parent.exists():
            self.copy_file(str(LIBRARY), str(packed))


class DistributionWithLibrary(Distribution):  # type: ignore[misc]
    def has_ext_modules(self) -> bool:
        """Ties a wheel that holds the library to its architecture."""
        return LIBRARY.exists()


setup(cmdclass={"build_py": BuildWithLibrary}, distclass=DistributionWithLibrary)
