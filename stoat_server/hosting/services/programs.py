"""Installs conda-forge's builds of Postgres, pgvector and Redis."""

import asyncio
import os
import shutil
import stat
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

from stoat_server.hosting.services.process import ServiceError, service_account

CHANNEL = "conda-forge"
# A Postgres data folder opens only under the major version that made it.
POSTGRES_MAJOR = 18
PACKAGES = (f"postgresql {POSTGRES_MAJOR}.*", "pgvector 0.8.*", "redis-server 8.*")
# Conda writes the prefix into the programs, over a placeholder of 255 bytes.
LONGEST_CACHE_PATH = 200


def install_programs(cache: Path, folder: str = "programs", packages: Sequence[str] = PACKAGES) -> Path:
    """Returns the folder that holds the programs, downloading them the first time."""
    umask = os.umask(0o022)  # the service account must be able to run them
    try:
        prefix = _usable(cache.resolve()) / folder
        prefix.parent.mkdir(parents=True, exist_ok=True)
        receipt = prefix / "installed.txt"
        # An installed prefix cannot be moved, so the receipt names it.
        wanted = os.fsencode("\n".join([*packages, str(prefix)]))
        with FileLock(prefix.with_suffix(".lock")):
            if not receipt.exists() or receipt.read_bytes() != wanted:
                shutil.rmtree(prefix, ignore_errors=True)
                _download(prefix, packages)
                receipt.write_bytes(wanted)
        return prefix / "bin"
    finally:
        os.umask(umask)


def _usable(cache: Path) -> Path:
    """`cache`, or the system's cache folder where the programs could not run from it."""
    fits = len(os.fsencode(cache)) <= LONGEST_CACHE_PATH
    if not service_account():
        return cache if fits else platformdirs.user_cache_path("stoat")
    folders = [folder for folder in (cache, *cache.parents) if folder.exists()]
    reachable = all(folder.stat().st_mode & stat.S_IXOTH for folder in folders)
    return cache if fits and reachable else platformdirs.site_cache_path("stoat")


def _download(prefix: Path, packages: Sequence[str]) -> None:
    names = ", ".join(package.split()[0] for package in packages)
    print(f"Downloading {names} from {CHANNEL} into {prefix}", file=sys.stderr)
    try:
        with tempfile.TemporaryDirectory(dir=prefix.parent) as downloads:
            asyncio.run(_solve_and_install(prefix, packages, Path(downloads)))
    except Exception as error:  # rattler's errors share no base class
        raise ServiceError(
            f"Could not install {names} from {CHANNEL}: {error}\n"
            "Check the network, or set STOAT_DATABASE_URL and STOAT_REDIS_URL to services of your own."
        ) from error


async def _solve_and_install(prefix: Path, packages: Sequence[str], downloads: Path) -> None:
    import rattler  # slow to import, and needed only once

    records = await rattler.solve(
        [CHANNEL],
        packages,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) // 1_000_000
    print(f"  {len(records)} packages, {megabytes} MB", file=sys.stderr)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=True)
