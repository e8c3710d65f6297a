"""Asks the server to archive what an import added."""

from collections.abc import Sequence

from stoat_client.connection import Json, Server

_KEYS_AT_ONCE = 1000
_PAGE_SECONDS = 120


def undo(server: Server, source: str, keys: Sequence[str], *, dry_run: bool) -> Json:
    """`keys` find what a wider import, or one from before sources were stored, took from the same files."""
    found: dict[str, set[str]] = {"archived": set(), "kept": set()}
    for start in range(0, max(len(keys), 1), _KEYS_AT_ONCE):
        arguments = {"source": source, "keys": keys[start : start + _KEYS_AT_ONCE], "dry_run": dry_run}
        after = None
        while True:
            page = server.call("undo_import", {**arguments, "after": after}, _PAGE_SECONDS)
            for outcome, slugs in found.items():
                slugs.update(page[outcome])
            after = page["next"]
            if not after:
                break
    return {"dry_run": dry_run, **{outcome: sorted(slugs) for outcome, slugs in found.items()}}
