"""Where the server can be installed. `make` runs this file first, on any Python, with nothing installed."""

import platform
import re
import sys

PYTHONS = ((3, 11), (3, 12), (3, 13), (3, 14))
MACHINES = {"Linux": ("x86_64", "aarch64"), "Darwin": ("x86_64", "arm64")}
OLDEST = {"Linux": (2, 28), "Darwin": (13, 0)}  # of glibc, and of macOS
SUPPORTED = (
    "Stoat's server needs Python 3.11 to 3.14, on Linux with glibc 2.28 or later or on macOS 13 or later, "
    "on x86-64 or Arm. Choose a Python with `make PYTHON=python3.13` or `uv tool install --python 3.13`. "
    "On other systems, see Docker in docs/deployment.md."
)


def is_supported() -> bool:
    system = platform.system()
    version = platform.mac_ver()[0] if system == "Darwin" else platform.libc_ver()[1]
    return (
        sys.version_info[:2] in PYTHONS
        and platform.machine() in MACHINES.get(system, ())
        and tuple(map(int, re.findall(r"\d+", version))) >= OLDEST[system]
    )


if __name__ == "__main__" and not is_supported():
    sys.exit(f"{SUPPORTED}\nThis is Python {platform.python_version()} on {platform.platform()}.")
