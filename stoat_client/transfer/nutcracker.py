"""Nutcracker's memory.db: a memory for each episode, stale here if it was stale there."""

import hashlib
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path

from stoat_client.anchors.baselines import hash_anchors
from stoat_client.connection import Json
from stoat_client.errors import StoatError
from stoat_client.git import Checkout
from stoat_client.transfer.drafts import (
    Destination,
    Draft,
    Item,
    Skipped,
    import_key,
    parse_time,
    title_and_body,
)

SQLITE_HEADER = b"SQLite format 3\0"
FOLDER = ".nutcracker"
_KINDS = {
    "decision": "decision",
    "bug_fix": "gotcha",
    "failed_approach": "gotcha",
    "convention": "convention",
}


def read_episodes(path: Path, destination: Destination) -> Iterator[Item]:
    try:
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode=ro", uri=True)) as database:
            database.text_factory = bytes
            rows = database.execute("SELECT data FROM episodes ORDER BY rowid").fetchall()
    except sqlite3.Error as error:
        raise StoatError(f"{path} is not a Nutcracker memory.db: {error}.") from None
    # Its paths start beside its folder, which need not be at the top of the repository.
    beside = path.resolve().parent.parent if path.resolve().parent.name == FOLDER else None
    base = beside if beside and destination.relative(beside) else None
    for number, (data,) in enumerate(rows, 1):
        label = f"episode {number}"
        try:
            yield _draft(label, json.loads(data), destination, base)
        except StoatError as problem:
            yield Skipped(label, str(problem))
        except KeyError as missing:
            yield Skipped(label, f"it has no {missing}.")
        except (ValueError, TypeError, AttributeError, RecursionError) as error:
            yield Skipped(label, f"it is not as Nutcracker writes an episode: {error}.")


def _draft(label: str, episode: Json, destination: Destination, base: Path | None) -> Draft:
    observations = episode.get("observations") or []
    listed = [observations] if isinstance(observations, str) else observations
    parts = [
        "\n".join(f"- {observation}" for observation in listed),
        episode.get("decision") and f"Decision: {episode['decision']}",
        (notes := (episode.get("outcome") or {}).get("notes")) and f"Outcome: {notes}",
    ]
    arguments = {
        **title_and_body(episode["summary"], "\n\n".join(filter(None, parts))),
        "kind": _KINDS.get(episode["type"], "reference"),
        "tags": ["failed-approach"] if episode["type"] == "failed_approach" else [],
        "repository": destination.repository,
    }
    if anchors := episode.get("anchors"):
        if destination.checkout is None:
            raise StoatError("its anchors need their files. Import it in its repository's checkout.")
        arguments |= _anchored(anchors, destination.checkout, base or destination.checkout.root)
    at = parse_time((episode.get("provenance") or {}).get("created_at") or "")
    key = import_key(destination.repository, episode.get("id"), episode["summary"], at)
    return Draft(label, {"key": key, "at": at, "author": {"agent": "Nutcracker"}, "arguments": arguments})


def _anchored(anchors: list[Json], checkout: Checkout, base: Path) -> Json:
    files, outdated = [], set()
    for anchor in sorted(anchors, key=lambda anchor: anchor.get("relation") != "primary"):
        file = base / anchor["symbol"].replace("\\", "/")
        files.append(str(file))
        if _hash_of(file, checkout) != (anchor.get("content_hash") or "none").lower():
            outdated.add(str(file))
    return hash_anchors(checkout, files, outdated=outdated)


def _hash_of(file: Path, checkout: Checkout) -> str | None:
    if not file.is_file() or not file.resolve().is_relative_to(checkout.root.resolve()):
        return None
    with file.open("rb") as opened:
        return hashlib.file_digest(opened, "sha256").hexdigest()
