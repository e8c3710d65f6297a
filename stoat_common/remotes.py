"""One name for every spelling of a git remote."""

import re
from urllib.parse import unquote

_URL = re.compile(r"[a-z][a-z0-9+.-]*://(?:[^/]*@)?(?P<host>\[[^]/]*]|[^/:@]*)(?::\d*)?(?P<path>/.*)?")
_SCP = re.compile(r"(?:[^/]*@)?(?P<host>[^/:@]{2,}):(?P<path>.*)")
_SEGMENT = re.compile(r"(?!\.+$)[\w.~+()&,' -]+")
_SSH_HOSTS = {
    "ssh.github.com": "github.com",
    "www.github.com": "github.com",
    "www.gitlab.com": "gitlab.com",
    "altssh.gitlab.com": "gitlab.com",
    "altssh.bitbucket.org": "bitbucket.org",
}
_AZURE = "dev.azure.com"
MAX_LENGTH = 250


def repository_name(spelling: str) -> str | None:
    """`host/org/name` for a remote URL, without credentials; a name as it is. None for a local path."""
    spelling = spelling.strip().lower()
    if match := (_URL if "://" in spelling else _SCP).fullmatch(spelling):
        if spelling.startswith("file:"):
            return None
        host = re.sub(r"[\[\]:]", "-", match["host"])  # an IPv6 address
        path = re.split(r"[?#]", match["path"] or "")[0]
        if not host or not path.strip("/"):
            return None
        spelling = f"{host}/{path}"
    elif spelling.startswith(("/", ".", "~")):
        return None
    segments = [part.strip() for part in unquote(spelling).lower().split("/") if part.strip()]
    name = re.sub(r"(?:/?\.git)+$", "", "/".join(_by_host(segments))).strip()
    valid = len(name) <= MAX_LENGTH and all(_SEGMENT.fullmatch(part) for part in name.split("/"))
    return name if valid else None


def _by_host(segments: list[str]) -> list[str]:
    """Hosts that spell one repository's path differently over SSH and HTTPS."""
    if len(segments) < 2:
        return segments
    host, *path = segments
    if host in (f"ssh.{_AZURE}", "vs-ssh.visualstudio.com"):
        return [_AZURE, *path[1:]]  # after "v3"
    if host.endswith(".visualstudio.com"):
        host, path = _AZURE, [host.split(".")[0], *(part for part in path if part != "defaultcollection")]
    if host == _AZURE and "_git" in path[:-1]:
        owner, repository = path[: path.index("_git")], path[-1]
        path = [*owner, repository] if len(owner) > 1 else [*owner, repository, repository]
    return [_SSH_HOSTS.get(host, host), *path]


def without_host(name: str) -> str:
    """`org/name` of `host/org/name`. A name that has no host comes back as it is."""
    host, _, path = name.partition("/")
    return path if path and ("." in host or "/" in path) else name
