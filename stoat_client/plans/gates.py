"""Runs a gate's command, and tells the server what happened."""

import os
import shutil
import subprocess
import sys
from collections import Counter
from collections.abc import Sequence
from glob import glob
from pathlib import Path

from stoat_client.connection import Json, Server
from stoat_client.errors import StoatError
from stoat_client.git import Checkout, git_text
from stoat_client.output import warn
from stoat_client.plans.earlier_work import require_earlier_work
from stoat_client.plans.reports import count_tests
from stoat_common.text import shortened

_NOT_FOUND = 127  # as a shell exits


def run_gate(
    server: Server,
    checkout: Checkout,
    node: Json,
    command: list[str],
    reports: Sequence[str],
    *,
    without: Sequence[str],
    quiet: bool,
) -> Json:
    """`node` holds `plan` and `node`. With `quiet`, the command's output goes to standard error."""
    root = checkout.root
    request = {**node, "command": command, "repository": checkout.repository}
    gate = server.call("check_gate", request)
    if not (commit := git_text(root, "rev-parse", "--verify", "HEAD")):
        raise StoatError("A gate judges a commit, and this checkout has none yet.")
    unconfirmed = require_earlier_work(checkout, gate["builds_on"], without)
    earlier = _written_at(root, reports)
    tracked, untracked = changed_files(root)
    dirty = tracked + [name for name in untracked if (root / name).resolve() not in earlier]
    exit_code = _run(command, root, quiet)
    # New files from the command are harmless, but it may not have tested the tracked files that it changed.
    dirty += changed_files(root)[0]
    if git_text(root, "rev-parse", "HEAD") != commit:
        dirty.append("HEAD")
    if dirty:
        warn(f"stoat: these differ from the commit: {shortened(', '.join(dict.fromkeys(dirty)), 400)}")
    run: Json = {"exit_code": exit_code, "commit": commit, "clean": not dirty}
    if unconfirmed:
        run["work_not_found"] = unconfirmed
    if reports:
        fresh = [path for path, written in _written_at(root, reports).items() if earlier.get(path) != written]
        run["tests"] = _counts(fresh, reports)
    return {**server.call("record_gate_run", {**request, **run}), **run}


def changed_files(root: Path) -> tuple[list[str], list[str]]:
    """The tracked files that differ from HEAD, and the untracked ones that are not ignored."""
    # Spelled out, because the user's git configuration could hide either kind.
    options = ("--porcelain", "-z", "--untracked-files=all", "--ignore-submodules=none", "--no-renames")
    if (status := git_text(root, "status", *options)) is None:
        raise StoatError(f"`git status` fails in {root}.")
    entries = [entry for entry in status.split("\0") if entry]
    tracked = [entry[3:] for entry in entries if entry[0] != "?"]
    untracked = [entry[3:] for entry in entries if entry[0] == "?"]
    return tracked, untracked


def _run(command: list[str], root: Path, quiet: bool) -> int:
    # At the root, since `make test` in a subfolder is another command than the one that the gate means.
    try:
        environment = {**os.environ, "PWD": str(root)}
        return subprocess.run(
            [_program(command[0], root), *command[1:]],
            cwd=root,
            env=environment,
            stdout=sys.stderr if quiet else None,
        ).returncode
    except OSError as error:
        warn(f"stoat: {command[0]} cannot be run in {root}: {error.strerror}.")
        return _NOT_FOUND


def _program(name: str, root: Path) -> str:
    """Windows by itself would look for `npm.exe` alone, never `npm.cmd`, and not from the root."""
    folder, file = os.path.split(name)
    folders = [str(root / entry) for entry in ([folder] if folder else os.get_exec_path())]
    return shutil.which(file, path=os.pathsep.join(folders)) or name


def _written_at(root: Path, patterns: Sequence[str]) -> dict[Path, tuple[int, int]]:
    """Both times: a copy may keep its modification time, and on Windows `st_ctime` is that of creation."""
    names = [
        name
        for pattern in patterns
        for name in (pattern, *glob(pattern, root_dir=root, recursive=True))  # noqa: PTH207 (may be absolute)
    ]
    paths = [(root / name).resolve() for name in names]
    return {path: (path.stat().st_mtime_ns, path.stat().st_ctime_ns) for path in paths if path.is_file()}


def _counts(paths: list[Path], patterns: Sequence[str]) -> dict[str, int]:
    """Counts no tests at all if any report is unreadable, since the failures could be in that one."""
    counts: Counter[str] = Counter()
    if not paths:
        warn(f"stoat: the command wrote no report at {', '.join(patterns)}.")
    try:
        counts = sum(map(count_tests, paths), counts)
    except StoatError as error:
        warn(f"stoat: {error}")
    return {outcome: counts[outcome] for outcome in ("passed", "failed", "skipped")}
