"""A baseline's git blob ids, by which the server judges checkouts that have no client."""

import codecs
import re
from contextlib import suppress
from dataclasses import replace

from stoat_client.anchors.default_branch import default_tip
from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.source_cache import blob_id
from stoat_client.anchors.trees import WorkingTree
from stoat_client.file_status import signature
from stoat_client.fingerprints import Baseline, Source
from stoat_client.fingerprints.lines import chunks
from stoat_client.git import GitError

_MAX_EARLIER, _SHORT_ID = 50, 8
_LOG_SECONDS = 1
_BYTE_ORDER_MARKS = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
_RAW_DIFF = re.compile(r"^:\d+ \d+ ([0-9a-f]+) ([0-9a-f]+) ", re.MULTILINE)


def with_blobs(baseline: Baseline, history: History, commit: str) -> Baseline:
    """Adds them if the commit, or else the working tree, has the file as it was anchored."""
    source = _as_anchored(history.source(commit, baseline.path), baseline)
    is_committed = source is not None
    if is_committed:
        blob = history.object_id(f"{commit}:{baseline.path}")
    else:
        blob, source = _as_git_would_store(baseline, history)
    if not (blob and source):
        return baseline
    blobs = sorted({blob, *_other_line_endings(source, len(blob))})
    if baseline.selector:
        return replace(baseline, blobs=blobs)
    tip = default_tip(history)
    # If the default branch has this version, its other versions are earlier only up to this commit.
    revisions = [commit] if is_committed and history.is_ancestor(commit, tip) else [commit, tip]
    return replace(baseline, blobs=blobs, earlier_blobs=_versions(history, baseline.path, revisions))


def _as_anchored(source: Source | None, baseline: Baseline) -> Source | None:
    return source if source and source.fingerprint == baseline.file else None


def _as_git_would_store(baseline: Baseline, history: History) -> tuple[str, Source | None]:
    """Through the file's conversions and filters, such as CRLF and Git LFS."""
    path = history.root / baseline.path
    with suppress(OSError, FileUnavailable):
        before = signature(path.stat())
        if source := _as_anchored(WorkingTree(history).read(baseline.path), baseline):
            blob = history.first_line("hash-object", "--", baseline.path)
            return (blob if signature(path.stat()) == before else ""), source
    return "", None


def _other_line_endings(source: Source, id_length: int) -> list[str]:
    """An anchor ignores line endings, and a blob id does not."""
    content = source.content
    if source.is_binary or content.startswith(_BYTE_ORDER_MARKS):
        return []
    with_crlf = (chunk.replace(b"\n", b"\r\n") for chunk in chunks(content))
    crlf = blob_id(with_crlf, len(content) + content.count(b"\n"), id_length)
    # As a file, text that still has a CRLF would be read as other text.
    return [crlf] if b"\r\n" in content else [crlf, blob_id([content], len(content), id_length)]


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
