"""A quick look at what a repository has to import, for `stoat setup` to suggest."""

import os
import re
import shlex
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from pathlib import PurePosixPath

from stoat_client.agent_files import RULE_FOLDERS
from stoat_client.anchors.history import History
from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.transfer import instruction_files
from stoat_client.transfer.commits.log import default_branch_tip, read_log
from stoat_client.transfer.commits.reading import explaining
from stoat_client.transfer.drafts import Destination, Draft
from stoat_client.transfer.reading import read

_MAX_PLACES, _LATEST_COMMITS = 8, 2000
_FOLDERS = ("adr", "adrs", "decisions", "decision-records", *RULE_FOLDERS.values())
_FOLDER_OF_NOTES = re.compile(rf"(?:.*/)?(?:{'|'.join(map(re.escape, _FOLDERS))})(?=/.*\.(?:mdc?|rst)$)")


def importable(checkout: Checkout) -> list[Json]:
    """Each `command`, and what its source `holds`."""
    found: list[Json] = []
    with suppress(StoatError), History(checkout.root, checkout.remote) as history:
        found += _files(history)
        found += _commits(history)
    return found


def _files(history: History) -> Iterator[Json]:
    tracked = history.listing("ls-files", "-z")
    instructions = [path for path in tracked if PurePosixPath(path).name.lower() in instruction_files.NAMES]
    for path in sorted(instructions, key=len)[:_MAX_PLACES]:
        with suppress(StoatError):  # it may hold nothing but Stoat's own policy
            if any(isinstance(item, Draft) for item in read(history.root / path, Destination(None, None))):
                yield _suggestion(history, path, "instructions for agents")
    folders = Counter(found[0] for path in tracked if (found := _FOLDER_OF_NOTES.match(path)))
    for folder, count in folders.most_common(_MAX_PLACES):
        yield _suggestion(history, folder, f"{count} {'file' if count == 1 else 'files'}")
    if (history.root / ".nutcracker" / "memory.db").is_file():
        yield _suggestion(history, ".nutcracker/memory.db", "Nutcracker's episodes")


def _suggestion(history: History, path: str, holds: str) -> Json:
    from_here = os.path.relpath(history.root / path)
    return {"command": shlex.join(["stoat", "import", from_here]), "holds": holds}


def _commits(history: History) -> Iterator[Json]:
    commits = read_log(history, default_branch_tip(history), f"--max-count={_LATEST_COMMITS}")
    if count := len(explaining(history, commits, Counter())):
        holds = f"reasons in {count} of the latest {len(commits):,} commits"
        yield {"command": "stoat import --history", "holds": holds}
