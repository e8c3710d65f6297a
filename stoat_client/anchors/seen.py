"""Remembers the code and the reports that were shown with a memory, so that it is not settled for others."""

from contextlib import suppress
from pathlib import Path

from stoat_client.anchors import cache
from stoat_client.anchors.diffs import current_part
from stoat_client.anchors.trees import Tree
from stoat_client.connection import Json, Server
from stoat_client.fingerprints import compare
from stoat_client.git import Checkout

_EVERY_SESSION = ""  # hooks and commands may not know which session they serve


def note(server: Server, checkout: Checkout, memories: list[Json], tree: Tree) -> None:
    """For those of the memories that are being shown with a diff."""
    for memory in memories:
        if any(anchor.get("diff") for anchor in memory["anchors"]):
            parts = [current_part(anchor, tree) for anchor in memory["anchors"]]
            fingerprints = [found[1].fingerprint if found else "" for found in parts]
            path = cache.seen_file(server.login, checkout, memory["slug"], memory["version"])
            cache.save(path, _load(path) | {server.session or _EVERY_SESSION: fingerprints})


def has_changed(server: Server, checkout: Checkout, memory: Json, baseline: Json) -> bool:
    """Whether the baseline is of other code than the caller was last shown. False if none was shown."""
    by_session = _load(cache.seen_file(server.login, checkout, memory["slug"], memory["version"]))
    own = [by_session[session] for session in (server.session, _EVERY_SESSION) if session in by_session]
    taken = [anchor["fingerprints"]["fingerprint"] for anchor in baseline["anchors"]]
    return bool(by_session) and not any(_same(seen, taken) for seen in own or by_session.values())


def note_reports(server: Server, memories: list[Json]) -> list[Json]:
    """For memories that are being shown. Returns the reports that are new to this session."""
    new = []
    for memory in memories:
        for report in memory.get("reported_wrong", []):
            path = cache.seen_report_file(
                server.login, server.session or _EVERY_SESSION, memory["slug"], report["at"]
            )
            if not path.exists():
                cache.save(path, {})
                # With no writable home, it would be new for ever.
                new += [report] if path.exists() else []
    return new


def _same(seen: list[str], taken: list[str]) -> bool:
    return all(compare(one, other) == "same" for one, other in zip(seen, taken, strict=False))


def _load(path: Path) -> Json:
    with suppress(OSError, ValueError):
        return dict(cache.load(path))
    return {}
