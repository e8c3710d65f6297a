"""Running git, and telling which checkout and repository a folder is in."""

import os
import re
import subprocess
import zlib
from collections.abc import Container, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from stoat_client.errors import StoatError
from stoat_client.file_status import StatusCache
from stoat_client.git_files import Setting, checkout_files
from stoat_common.remotes import repository_name, without_host

NAME_IT = (
    "Name it in each clone with `git config stoat.repository org/name`, "
    "or add a remote on a host: a local path gives no name."
)
# Git exports these to its hooks. They would point a command in any other folder at the wrong repository.
_HOOK_VARIABLES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_PREFIX")
_NO_WORKING_TREE = ("not a git repository (or any", "must be run in a work tree")
_MAX_CLONES_LISTED = 10


class GitError(StoatError):
    """Git failed. The message holds git's own reason."""


def clear_hook_environment() -> None:
    """Lets git find each folder's repository by itself, here and in every program that this one starts."""
    found = {name: os.environ.pop(name) for name in _HOOK_VARIABLES if name in os.environ}
    tree = found.get("GIT_WORK_TREE")
    if tree and "GIT_DIR" in found and not Path(tree, ".git").exists():
        # A working tree that is kept apart from its repository can be found in no other way.
        os.environ.update(GIT_DIR=os.path.realpath(found["GIT_DIR"]), GIT_WORK_TREE=os.path.realpath(tree))


def _run(
    folder: Path, arguments: Sequence[str], stdin: bytes, timeout: float | None = None
) -> subprocess.CompletedProcess[bytes]:
    # Optional locks would make our reads collide with the user's own git commands.
    environment = {**os.environ, "GIT_OPTIONAL_LOCKS": "0", "GIT_TERMINAL_PROMPT": "0", "LANGUAGE": "C"}
    try:
        return subprocess.run(
            ["git", "-C", folder, *arguments],
            input=stdin,
            capture_output=True,
            env=environment,
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise GitError(f"git gave no answer in {timeout:g} seconds.") from None
    except FileNotFoundError:
        raise GitError("Stoat needs git, which is not on PATH.") from None


def git(folder: Path, *arguments: str, stdin: bytes = b"") -> bytes | None:
    """What git printed, or None if it failed. Only for commands whose failure is itself an answer."""
    process = _run(folder, arguments, stdin)
    return process.stdout if process.returncode == 0 else None


def git_text(folder: Path, *arguments: str) -> str | None:
    output = git(folder, *arguments)
    return None if output is None else os.fsdecode(output).removesuffix("\n")


def checked_git(
    folder: Path, *arguments: str, stdin: bytes = b"", ok: Container[int] = (0,), timeout: float | None = None
) -> bytes:
    """What git printed. Raises GitError unless its exit status is in `ok`."""
    process = _run(folder, arguments, stdin, timeout)
    if process.returncode not in ok:
        reason = (
            " ".join(process.stderr.decode(errors="replace").split()) or f"exit status {process.returncode}"
        )
        raise GitError(f"git fails in {folder}: {reason}")
    return process.stdout


class Checkout(NamedTuple):
    """One working tree. Each worktree of a clone is a checkout of its own."""

    root: Path
    repository: str | None  # None: no remote or setting names it
    remote: str | None  # the remote that stands for the team's repository
    team: str | None = None  # `git config stoat.team`
    source: str | None = None  # the remote's own name: a fork's differs from `repository`


# `stoat mcp` asks on every call, and starting git would be a quarter of a recall.
_checkouts = StatusCache[Checkout | None]()


def find_checkout(folder: Path) -> Checkout | None:
    """None only if the folder is in no working tree. Raises GitError if git cannot tell."""
    if not folder.is_dir():
        return None
    return _checkouts.get(folder.resolve(), lambda: _read_checkout(folder))


def _read_checkout(folder: Path) -> tuple[Checkout | None, list[Path]]:
    try:
        root = Path(os.fsdecode(checked_git(folder, "rev-parse", "--show-toplevel")).removesuffix("\n"))
    except GitError as error:
        if any(phrase in str(error) for phrase in _NO_WORKING_TREE):
            return None, []
        raise
    fields = os.fsdecode(checked_git(folder, "config", "--null", "--list", "--show-origin")).split("\0")[:-1]
    settings = [
        Setting(origin, *entry.partition("\n")[::2])
        for origin, entry in zip(fields[::2], fields[1::2], strict=True)
    ]
    return _checkout(root, settings), checkout_files(folder.resolve(), root, settings)


def _checkout(root: Path, config: list[Setting]) -> Checkout:
    # A remote with several URLs fetches from its first.
    urls = {
        remote_url[1]: setting.value
        for setting in reversed(config)
        if (remote_url := re.fullmatch(r"remote\.(.*)\.url", setting.key))
    }
    # By convention a fork is `origin`, and the team's repository `upstream`.
    only_remote = min(urls) if len(urls) == 1 else None
    remote = next((name for name in ("upstream", "origin") if name in urls), only_remote)
    settings = {setting.key: setting.value for setting in config}
    team = settings.get("stoat.team") or None
    if named := settings.get("stoat.repository"):
        repository = checked_repository(named)
        sources = {name: _source_name(root, url) for name, url in urls.items()}
        own = [name for name in sorted(sources) if without_host(sources[name]) == without_host(repository)]
        remote = own[0] if own and remote not in own else remote
        return Checkout(root, repository, remote, team, sources[remote] if remote else None)
    source = _remote_repository_name(root, remote, urls[remote]) if remote else None
    return Checkout(root, source, remote, team, source)


def _source_name(root: Path, url: str) -> str:
    """A remote that is a local path has no name, so a digest tells it from others."""
    path = os.path.normpath(root / url.removeprefix("file://"))
    return _hosted_name(url) or f"local-{zlib.crc32(os.fsencode(path)):08x}"


def _hosted_name(url: str) -> str | None:
    return repository_name(url) if ":" in url else None


def clones_in(folder: Path) -> list[Path]:
    """The checkouts directly below a folder."""
    return sorted(marker.parent for marker in folder.glob("*/.git"))


def why_no_repository(folder: Path, checkout: Checkout | None) -> str:
    """Explains why a folder has no repository name. `checkout` is the one that it is in."""
    if checkout:
        return f"The repository in {checkout.root} has no name. {NAME_IT}"
    if clones := [clone.name for clone in clones_in(folder)]:
        listed = ", ".join(clones[:_MAX_CLONES_LISTED]) + (" and more" if clones[_MAX_CLONES_LISTED:] else "")
        return f"{folder} is in no repository, but holds these clones: {listed}."
    return f"{folder} is in no git repository."


def require_repository(checkout: Checkout) -> str:
    if not checkout.repository:
        raise StoatError(f"This checkout belongs to no repository that has a name. {NAME_IT}")
    return checkout.repository


def as_utf8(name: str) -> str:
    """A folder or a branch may have a name that is not UTF-8."""
    return name.encode(errors="replace").decode()


def superproject(checkout: Checkout) -> Path | None:
    """The checkout that lists this one as a submodule. It runs no git, since every recall asks."""
    for folder in checkout.root.parents:
        with suppress(OSError):
            listed = (folder / ".gitmodules").read_text(encoding="utf-8", errors="replace")
            path = re.escape(checkout.root.relative_to(folder).as_posix())
            if re.search(rf'^\s*path\s*=\s*"?{path}"?\s*$', listed, re.MULTILINE):
                return folder
    return None


def _remote_repository_name(folder: Path, remote: str, url: str) -> str | None:
    """Uses the URL as written, since `insteadOf` may point to a local mirror. A shorthand is expanded."""
    name = _hosted_name(url)
    if name and "." in name.partition("/")[0]:
        return name
    expanded = git_text(folder, "remote", "get-url", "--", remote) or ""
    return _hosted_name(expanded) or name


def checked_repository(spelling: str) -> str:
    """The name alone, so that credentials in a URL never leave the machine."""
    if name := repository_name(spelling):
        return name
    raise StoatError("repository: must be a remote URL, host/org/name or org/name. A local path names none.")
