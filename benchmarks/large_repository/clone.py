"""A scratch clone of a real repository, in which clients are run and measured."""

import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

from benchmarks.hooks.workplace import BIN, Workplace

MAX_MEGABYTES = 250
_SIX_MONTHS = 183 * 24 * 3600


class Usage(NamedTuple):
    seconds: float
    cpu_seconds: float  # the client's and git's
    megabytes: float  # of the largest process
    output: str

    def __str__(self) -> str:
        return f"{self.seconds:7.2f} s {self.cpu_seconds:7.2f} s of CPU {self.megabytes:5.0f} MB"


def show(label: str, used: Usage) -> Usage:
    print(f"  {label[:36]:<36}{used}", flush=True)
    return used


@dataclass(frozen=True)
class Clone:
    place: Workplace
    old: str = ""  # the commit six months before `new`
    new: str = ""
    repository: str = ""
    programs: Path = BIN

    @classmethod
    def of(cls, source: Path, place: Workplace, left_out: list[str]) -> Self:
        folder = place.home / "clone"
        place.run("git", "clone", "--shared", "--no-checkout", source, folder)
        login = {"STOAT_URL": place.server.login.url, "STOAT_TOKEN": place.server.login.token}
        clone = cls(replace(place, folder=folder, environment=place.environment | login))
        new, time = clone.git("log", "-1", "--format=%H %ct").split()
        old = clone.git("rev-list", "-1", "--first-parent", f"--before=@{int(time) - _SIX_MONTHS}", new)
        if left_out:  # as in a partial clone, which may lack those files
            clone.git("config", "remote.origin.promisor", "true")
            clone.git("sparse-checkout", "set", "--no-cone", "/*", *(f"!/{path}" for path in left_out))
        clone.git("update-ref", "refs/remotes/origin/main", old)
        clone.git("remote", "set-head", "origin", "main")
        return replace(clone, old=old, new=new)

    def named(self, name: str) -> Self:
        """As another repository, with memories and a team view of its own. The clone is its own remote."""
        repository = f"example.com/acme/{name}"
        self.git("remote", "set-url", "origin", f"https://{repository}")
        self.git("config", f"url.{self.place.folder}.insteadOf", f"https://{repository}")
        return replace(self, repository=repository)

    def with_client(self, programs: Path) -> Self:
        """One that has never synced."""
        environment = self.place.environment | {"STOAT_HOME": tempfile.mkdtemp(dir=self.place.home)}
        return replace(self, place=replace(self.place, environment=environment), programs=programs)

    def slug(self, number: int) -> str:
        """Of one of its memories."""
        return f"{self.repository.rpartition('/')[2]}-{number}"

    def git(self, *arguments: str) -> str:
        author = ("-c", "user.name=Owner", "-c", "user.email=owner@example.com")
        return self.place.run("git", *author, *arguments).strip()

    def pull(self, commit: str) -> None:
        self.git("update-ref", "refs/remotes/origin/main", commit)
        self.git("checkout", "--force", "-B", "main", commit)

    def stoat(self, *arguments: str, stdin: str = "", may_fail: bool = False) -> Usage:
        meter = (sys.executable, "-S", Path(__file__).with_name("usage.py"))
        process = subprocess.run(
            [*meter, self.programs / "stoat", *arguments],
            input=stdin,
            cwd=self.place.folder,
            env=self.place.environment,
            capture_output=True,
            text=True,
            check=True,
        )
        status, seconds, cpu_seconds, megabytes = map(float, process.stderr.split())
        if status and not may_fail:
            raise RuntimeError(f"stoat {' '.join(arguments)}: {process.stdout}")
        return Usage(seconds, cpu_seconds, megabytes, process.stdout)
