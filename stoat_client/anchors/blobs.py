"""A baseline's git blob ids, by which the server judges checkouts that have no client."""

import hashlib
import re
from contextlib import suppress
from dataclasses import replace

from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import History
from stoat_client.fingerprints import Baseline, Source
from stoat_client.git import GitError, git

_MAX_EARLIER, _SHORT_ID = 50, 8
_LOG_SECONDS = 1
_RAW_DIFF = re.compile(r"^:\d+ \d+ ([0-9a-f]+) ([0-9a-f]+) ", re.MULTILINE)


def with_blobs(baseline: Baseline, history: History, commit: str) -> Baseline:
    """Adds them if the commit, or else the working tree, has the file as it was anchored."""
    source = history.source(commit, baseline.path)
    is_committed = source is not None and source.fingerprint == baseline.file
    if is_committed:
        blob = history.object_id(f"{commit}:{baseline.path}")
    else:
        blob, source = _as_git_would_store(baseline, history)
    if not (blob and source):
        return baseline
    blobs = sorted({blob, *_other_line_endings(source, "sha1" if len(blob) == 40 else "sha256")})
    if baseline.selector:
        return replace(baseline, blobs=blobs)
    tip = default_tip(history)
    # If the default branch has this version, its other versions are earlier only up to this commit.
    revisions = [commit] if is_committed and history.is_ancestor(commit, tip) else [commit, tip]
    return replace(baseline, blobs=blobs, earlier_blobs=_versions(history, baseline.path, revisions))


def _as_git_would_store(baseline: Baseline, history: History) -> tuple[str, Source | None]:
    """Through the file's conversions and filters, such as CRLF and Git LFS."""
    with suppress(OSError):
        data = (history.root / baseline.path).read_bytes()
        source = Source(baseline.path, data)
        if source.fingerprint == baseline.file:
            printed = git(history.root, "hash-object", "--stdin", f"--path={baseline.path}", stdin=data)
            return (printed or b"").decode().strip(), source
    return "", None


def _other_line_endings(source: Source, algorithm: str) -> list[str]:
    """An anchor ignores line endings, and a blob id does not."""
    spellings = [] if source.is_binary else [source.content, source.content.replace(b"\n", b"\r\n")]
    return [
        hashlib.new(algorithm, b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()
        for data in spellings
        if Source(source.path, data).fingerprint == source.fingerprint
    ]


def _versions(history: History, path: str, revisions: list[str]) -> list[str] | None:
    """Every blob that the file has had, abbreviated. None unless all are known, and they are few."""
    revisions = [revision for revision in revisions if revision]
    if not revisions:
        return []
    options = ("--full-history", "--diff-merges=separate", "--root", "--raw", "--no-abbrev", "--no-renames")
    try:
        log = history.text(
            "log",
            "--no-follow",
            "--no-color",
            "--format=",
            *options,
            *revisions,
            "--",
            path,
            timeout=_LOG_SECONDS,
        )
    except GitError:
        return None
    blobs = {blob[:_SHORT_ID] for pair in _RAW_DIFF.findall(log) for blob in pair if blob.strip("0")}
    return None if len(blobs) > _MAX_EARLIER or history.is_shallow else sorted(blobs)
