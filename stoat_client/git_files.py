"""The files that git's answers come from, as gitrepository-layout(5) and git-config(1) give them."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple


class Setting(NamedTuple):
    origin: str  # such as `file:.git/config`
    key: str
    value: str


def ref_files(root: Path, refs: Iterable[str]) -> list[Path]:
    """Those that hold HEAD, these refs, and any refs below them."""
    own, common = _git_folders(root)
    files = [own / "HEAD", own / "reftable", common / "reftable", common / "packed-refs"]
    for top in refs:
        files.append(common / top)
        for parent, folders, names in os.walk(common / top):
            files += [Path(parent, name) for name in folders + names]
    return files


def checkout_files(folder: Path, root: Path, settings: Iterable[Setting]) -> list[Path]:
    """Those that decide which checkout a folder is in and what its settings are, or would if they existed."""
    own, common = _git_folders(root)
    home = Path(os.path.expanduser("~"))  # noqa: PTH111 (Path's raises where there is no home)
    files = [own / "HEAD", own / "config.worktree", common / "config"]  # an include may depend on the branch
    files += [inner / ".git" for inner in (folder, *folder.parents) if root in inner.parents]
    files += [Path(os.environ.get("GIT_CONFIG_GLOBAL") or home / ".gitconfig")]
    files += [Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config", "git", "config")]
    for setting in settings:
        origin = root / setting.origin.removeprefix("file:")
        files.append(origin)
        if setting.key.startswith("include") and setting.key.endswith(".path"):
            files.append(origin.parent / os.path.expanduser(setting.value))  # noqa: PTH111
    return files if own == root / ".git" else [*files, root / ".git"]


def _git_folders(root: Path) -> tuple[Path, Path]:
    """The working tree's own git folder, and the one that all its clone's working trees share."""
    own = _follow(root / ".git", "gitdir: ") or root / ".git"
    return own, _follow(own / "commondir") or own


def _follow(pointer: Path, prefix: str = "") -> Path | None:
    if not pointer.is_file():
        return None
    return pointer.parent / os.fsdecode(pointer.read_bytes()).rstrip("\r\n").removeprefix(prefix)
