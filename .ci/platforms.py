"""Checks that every package has a wheel for each platform that the README promises. It installs nothing."""

import subprocess
import sys
import tomllib
from itertools import product
from pathlib import Path

from packaging import tags
from packaging.markers import Marker
from packaging.utils import parse_wheel_filename

from stoat_server.platforms import MACHINES, OLDEST, PYTHONS

CLIENT_PYTHONS = (*PYTHONS, (3, 15))


def system(name, sys_platform, machine, version=""):
    """The values that a requirement's marker is tested against."""
    return {
        "platform_system": name,
        "sys_platform": sys_platform,
        "os_name": "nt" if name == "Windows" else "posix",
        "platform_machine": machine,
        "platform_version": version,
    }


def unix_platforms():
    """Each one's name, its marker values and the wheels' platform tags that it takes."""
    for machine in MACHINES["Linux"]:
        accepted = [f"manylinux_2_{minor}_{machine}" for minor in range(OLDEST["Linux"][1] + 1)]
        accepted.append(f"manylinux2014_{machine}")
        yield f"Linux {machine}", system("Linux", "linux", machine), accepted
    for machine, release in product(MACHINES["Darwin"], (OLDEST["Darwin"][0], 14)):
        values = system("Darwin", "darwin", machine, f"Darwin Kernel Version {release + 9}.1.0")
        yield f"macOS {release} {machine}", values, list(tags.mac_platforms((release, 0), machine))


def resolve(*arguments):
    """The packages that an installer would choose, on all platforms, whether or not they have wheels."""
    command = [Path(sys.executable).with_name("uv"), "pip", "compile", "--quiet", "--universal"]
    options = ["--python-version", "3.11", "--format", "pylock.toml"]
    return tomllib.loads(subprocess.check_output([*command, *options, *arguments], text=True))["packages"]


def has_wheel(package, accepted):
    names = (wheel.get("name") or wheel["url"].rpartition("/")[2] for wheel in package.get("wheels", []))
    return any(parse_wheel_filename(name)[3] & accepted for name in names)


def check(part, packages, platforms, pythons):
    """Prints a line for each platform and Python, and returns whether all of them can install."""
    installs = True
    for (name, values, platform_tags), python in product(platforms, pythons):
        version = f"{python[0]}.{python[1]}"
        environment = values | {"python_version": version, "python_full_version": f"{version}.0"}
        needed = [
            one for one in packages if "marker" not in one or Marker(one["marker"]).evaluate(environment)
        ]
        accepted = {
            *tags.cpython_tags(python, [f"cp{python[0]}{python[1]}"], platform_tags),
            *tags.compatible_tags(python, platforms=platform_tags),
        }
        lacking = [f"{one['name']} {one['version']}" for one in needed if not has_wheel(one, accepted)]
        words_alone = part == "server" and all(one["name"] != "fastembed" for one in needed)
        verdict = "ok, with recall on words" if words_alone else "ok"
        print(f"{part}, {name}, Python {version}: {f'NO WHEEL: {lacking}' if lacking else verdict}")
        installs &= not lacking
    return installs


if __name__ == "__main__":
    # The server is installed from its lock file, and the client with the newest of everything.
    server = resolve("requirements/server.txt", "--no-deps")
    client = resolve("pyproject.toml")
    windows = ("Windows x86_64", system("Windows", "win32", "AMD64"), ["win_amd64"])
    results = [
        check("server", server, unix_platforms(), PYTHONS),
        check("client", client, [*unix_platforms(), windows], CLIENT_PYTHONS),
    ]
    sys.exit(not all(results))
