"""Where on the default branch a stale memory's code changed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from uuid import UUID

from memories.anchors.events import AnchorDrifted, anchor_stream
from memories.anchors.models import Anchor
from memories.anchors.schemas import TrustReport
from memories.review.code_hosts import pages_of
from stoat_common.anchors.conditions import path_of
from stoat_common.anchors.states import DRIFTED
from streams.models import Event


@dataclass
class Drift:
    commit: str  # the tip at which Stoat saw the change, which may be in an earlier commit
    branch: str
    lost_an_anchor: bool  # so it cannot be confirmed
    commit_url: str = ""
    links: dict[str, str] = field(default_factory=dict)  # by label


def drifts(reports: Mapping[UUID, TrustReport]) -> dict[UUID, Drift]:
    """For those of these memories that the team view shows stale."""
    events = Event.objects.filter(stream__in=map(anchor_stream, reports), type=AnchorDrifted.stored_type)
    latest = events.order_by("stream", "-version").distinct("stream")
    seen_at = dict(latest.values_list("stream", "data"))
    firsts = Anchor.objects.filter(memory_id__in=reports, active=True, position=0).defer("fingerprints")
    baselines = {(anchor.memory_id, anchor.baseline): anchor for anchor in firsts}
    found = {}
    for memory_id, report in reports.items():
        view = report.judged
        if not (report.trust == "stale" and view and view.commit):
            continue
        found[memory_id] = drift = Drift(
            commit=seen_at.get(anchor_stream(memory_id), {}).get("commit", view.commit),
            branch=view.branch or "",
            lost_an_anchor=any(anchor.state == "missing" for anchor in report.anchors),
        )
        if pages := pages_of(view.repository):
            drift.commit_url = pages.commit(drift.commit)
            # A commit of another branch may have been squashed or rebased, and never pushed.
            baseline = baselines.get((memory_id, view.baseline))
            if baseline and baseline.branch == view.branch and baseline.commit not in ("", drift.commit):
                drift.links["What changed"] = pages.compare(baseline.commit, drift.commit)
            for anchor in report.anchors:
                if anchor.state in DRIFTED:
                    path = path_of(anchor.moved_to or anchor.target)
                    drift.links[f"History of {path}"] = pages.file_history(path, view.commit)
    return found
