"""Completes baselines: all of one whose author had no client, or the blob ids of an older one."""

import time
from collections import defaultdict
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus

from stoat_client.anchors import origins
from stoat_client.anchors.baselines import hash_claims, read_claim
from stoat_client.anchors.blobs import with_blobs
from stoat_client.anchors.check import is_placeholder
from stoat_client.anchors.history import FileUnavailable, History
from stoat_client.anchors.state import AnchorRecord, SyncState
from stoat_client.anchors.trees import CommitTree, WorkingTree
from stoat_client.connection import Json
from stoat_client.errors import Refused
from stoat_client.fingerprints import Baseline, InvalidTarget, Target, Unanchorable, parse_target
from stoat_common.anchors.conditions import NO_FILE
from stoat_common.anchors.records import COMMIT_WAIT_SECONDS

Call = Callable[..., Json]  # takes an operation's name, and its arguments but for the repository

_BLOBS_PER_REQUEST = 500
_TRANSIENT = (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE)


def _awaits_commit(record: AnchorRecord) -> bool:
    return record["fingerprints"] is None and bool(record["commit"]) and not record.get("completed")


def commit_has_arrived(local: SyncState, history: History) -> bool:
    """For a recall's quick path, which stops looking for a commit that is long overdue."""
    since = time.time() - COMMIT_WAIT_SECONDS
    return any(
        datetime.fromisoformat(record["taken_at"]).timestamp() > since and history.resolve(record["commit"])
        for record in local.anchors.values()
        if _awaits_commit(record) and record.get("tried_at") != history.head()[0]
    )


def take_baselines(call: Call, repository: str, local: SyncState, tree: WorkingTree, until: float) -> bool:
    """Returns whether it sent any, after which the server has new anchors to judge."""
    waiting: dict[str, dict[str, AnchorRecord]] = defaultdict(dict)
    for anchor_id, record in local.anchors.items():
        if _awaits_commit(record):
            waiting[record["slug"]][anchor_id] = record
    has_sent = False
    for slug, anchors in waiting.items():
        records = sorted(anchors.values(), key=lambda record: record["position"])
        commit = tree.history.resolve(records[0]["commit"]) if time.monotonic() < until else ""
        if not commit:
            continue
        found = _found_at(CommitTree(tree.history, commit), repository, records)
        if found:
            _send(call, "report_baseline", {"slug": slug, "anchor": min(anchors), "commit": commit, **found})
            has_sent = True
        for record in records:
            record["completed"], record["tried_at"] = bool(found), tree.commit
        local.judged += 1
    return has_sent


def _found_at(tree: CommitTree, repository: str, records: list[AnchorRecord]) -> Json | None:
    """The baseline, or each anchor's problem. None if this clone cannot tell, and leaves it to another."""
    taken, problems = [], {}
    for record in records:
        try:
            claim = read_claim(tree, record["target"], parse_target)
            target = claim.place
            source = tree.read(target.path)
            if source and is_placeholder(source):
                return None
            if source is None and claim.condition != NO_FILE:
                raise Unanchorable(_why_absent(tree, target))
            taken.append(hash_claims(tree, [claim], "")[claim])
        except FileUnavailable:
            return None
        except (InvalidTarget, Unanchorable) as problem:
            problems[record["position"]] = f"At commit {tree.commit[:10]}: {problem}"
    if problems:
        return {"problems": problems}
    return {"baseline": {"repository": repository, "commit": tree.commit, "anchors": taken}}


def _why_absent(tree: CommitTree, target: Target) -> str:
    if target.path in tree.committed:
        return f"{target.path} is a link or a submodule. Anchor a plain file."
    return f"There is no file {target.path}."


def add_blobs(call: Call, local: SyncState, tree: WorkingTree, until: float) -> None:
    """One whose file cannot be found is tried again once the checkout is at another commit."""
    lacking = [
        (anchor_id, record)
        for anchor_id, record in local.anchors.items()
        if record["baseline"]
        and record["fingerprints"]
        and not record["fingerprints"].keys() & {"blobs", "condition"}
        and not (record.get("completed") or record["outdated"] or record.get("tried_at") == tree.commit)
    ]
    while lacking and time.monotonic() < until:
        tried: dict[str, Baseline | None] = {}
        while lacking and len(tried) < _BLOBS_PER_REQUEST and time.monotonic() < until:
            anchor_id, record = lacking.pop()
            tried[anchor_id] = _with_blobs_from_anywhere(record, tree)
        found = {
            anchor_id: {"blobs": baseline.blobs, "earlier_blobs": baseline.earlier_blobs}
            for anchor_id, baseline in tried.items()
            if baseline
        }
        if found:
            _send(call, "report_blobs", {"anchors": found})
        for anchor_id in tried:
            record = local.anchors[anchor_id]
            record["completed"], record["tried_at"] = anchor_id in found, tree.commit
        local.judged += 1


def _with_blobs_from_anywhere(record: AnchorRecord, tree: WorkingTree) -> Baseline | None:
    with suppress(FileUnavailable, *origins.MALFORMED):
        anchor = origins.Anchor.of(record)
        baseline, history = anchor.baseline, tree.history

        def has_file(commit: str) -> bool:
            source = history.source(commit, baseline.path)
            return source is not None and source.fingerprint == baseline.file

        commit = next(filter(has_file, (anchor.commit, tree.commit)), "") or next(
            filter(has_file, history.versions(baseline.path, [tree.commit], anchor.taken_at)), ""
        )
        if commit or tree.stamp(baseline.path) == baseline.file:
            completed = with_blobs(baseline, history, commit or tree.commit)
            return completed if completed.blobs else None
    return None


def _send(call: Call, operation: str, arguments: Json) -> None:
    """A lasting refusal, as for a memory that this token may not change, leaves it to another client."""
    try:
        call(operation, **arguments)
    except Refused as refusal:
        if refusal.status in _TRANSIENT:
            raise
