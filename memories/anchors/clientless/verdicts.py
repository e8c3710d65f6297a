"""Judging anchors by a listing's blob ids. What those cannot prove is unverified."""

from collections.abc import Collection
from pathlib import PurePosixPath
from uuid import UUID

from django.db.models import QuerySet

from memories.anchors.checkouts import team_view_id
from memories.anchors.models import NO_BASELINE, Anchor, AnchorBlobs, AnchorFinding, Checkout, ListedFile
from memories.anchors.schemas import ReportedFinding
from memories.baselines import clean_name
from memories.queries import id_array
from stoat_common.anchors.conditions import BROKEN, NO_FILE, Claim
from stoat_common.anchors.records import Baseline
from stoat_common.anchors.targets import Target


def judge_listing(listing: Checkout, anchor_ids: Collection[UUID]) -> dict[UUID, ReportedFinding]:
    anchors = list(Anchor.objects.filter(id__in=id_array(anchor_ids), repository=listing.repository))
    findings = {anchor.id: _unverified("no_baseline") for anchor in anchors}
    if baselines := _baselines(anchors):
        judge = _Judge(listing, baselines)
        findings |= {one.id: judge.finding(one, baselines[one.id]) for one in anchors if one.id in baselines}
    return findings


def exact_markers(listing: Checkout, markers: QuerySet[Anchor]) -> list[UUID]:
    """The markers of pending changes whose files the listing has just as their branch left them."""
    stored = dict(markers.values_list("id", "fingerprints__marker"))
    kept = {one: marker["fingerprints"] for one, marker in stored.items() if not marker["absent"]}
    files = ListedFile.objects.filter(checkout=listing, path__in=[taken["path"] for taken in kept.values()])
    blob_at = dict(files.values_list("path", "blob"))
    return [one for one, taken in kept.items() if blob_at.get(taken["path"]) in taken.get("blobs", [])]


def _baselines(anchors: list[Anchor]) -> dict[UUID, Baseline]:
    """With the blob ids that clients have added to older ones."""
    rows = AnchorBlobs.objects.filter(anchor_id__in=id_array([anchor.id for anchor in anchors]))
    added = {row.anchor_id: {"blobs": row.blobs, "earlier_blobs": row.earlier_blobs} for row in rows}
    return {
        anchor.id: Baseline.from_json(anchor.fingerprints | added.get(anchor.id, {}))
        for anchor in anchors
        if anchor.fingerprints and anchor.baseline != NO_BASELINE
    }


def _unverified(reason: str) -> ReportedFinding:
    return ReportedFinding(state="unverified", reason=reason)


def _folders(path: str) -> list[str]:
    return [str(folder) for folder in PurePosixPath(path).parents]


class _Judge:
    """All that it takes to judge some baselines, read in a constant number of queries."""

    def __init__(self, listing: Checkout, baselines: dict[UUID, Baseline]) -> None:
        self.listing, self.history = listing, {listing.commit, *(listing.ancestors or [])}
        files = ListedFile.objects.filter(checkout=listing)
        paths = {name for one in baselines.values() for name in (one.path, *_folders(one.path))}
        paths |= {used.path for one in baselines.values() for used in one.follows}
        self.blob_at = dict(files.filter(path__in=paths).values_list("path", "blob"))
        gone = [one for one in baselines.values() if not one.selector and one.path not in self.blob_at]
        sought = {blob for one in gone for blob in one.blobs} if listing.is_listed_whole else set()
        self.elsewhere = list(files.filter(blob__in=sought).order_by("path").values_list("path", "blob"))
        view = Checkout.objects.filter(id=team_view_id(listing.repository), disputed_by="").first()
        self.follows_view = bool(view and view.commit in self.history)
        in_view = AnchorFinding.objects.filter(checkout=view, anchor_id__in=id_array(baselines))
        self.landed = set(in_view.filter(landed=True).values_list("anchor_id", flat=True))
        self.unmerged = set(in_view.exclude(unreached="").values_list("anchor_id", flat=True)) - self.landed

    def finding(self, anchor: Anchor, baseline: Baseline) -> ReportedFinding:
        blob = self.blob_at.get(baseline.path)
        if baseline.condition == NO_FILE:
            return self._absence(anchor, baseline, blob)
        if blob in baseline.blobs:
            is_same = all(self.blob_at.get(used.path) in used.blobs for used in baseline.follows)
            return ReportedFinding(state="valid") if is_same else _unverified("file_changed")
        if not (anchor.outdated or any(len(one) == len(self.listing.commit) for one in baseline.blobs)):
            return _unverified("no_blob")
        if blob is None and not self.listing.is_listed_whole:
            return _unverified("not_listed")
        if blob is None and any(folder in self.blob_at for folder in _folders(baseline.path)):
            return _unverified("submodule")
        if blob is None and (path := self._renamed_to(baseline)):
            return ReportedFinding(
                state="moved", moved_to=clean_name(str(Claim(Target(path), baseline.condition)))
            )
        if reason := self._why_unreached(anchor, baseline, blob):
            return _unverified(reason)
        if baseline.selector or (baseline.condition and blob):
            return _unverified("file_changed")
        return ReportedFinding(state="changed" if blob else "missing")

    def _absence(self, anchor: Anchor, baseline: Baseline, blob: str | None) -> ReportedFinding:
        if blob is None:
            return (
                ReportedFinding(state="valid") if self.listing.is_listed_whole else _unverified("not_listed")
            )
        reason = self._why_unreached(anchor, baseline, blob)
        return _unverified(reason) if reason else ReportedFinding(state="changed", reason=BROKEN)

    def _renamed_to(self, baseline: Baseline) -> str | None:
        """Where a whole file went. If it had a twin, a copy elsewhere may as well be that one."""
        if baseline.selector or baseline.twins:
            return None
        copies = (path for path, blob in self.elsewhere if blob in baseline.blobs)
        return next((path for path in copies if Target(path) not in baseline.namesakes), None)

    def _why_unreached(self, anchor: Anchor, baseline: Baseline, blob: str | None) -> str:
        """Empty if the anchored code has been in the listed commit's history, or can no longer arrive."""
        has_landed = anchor.id in self.landed
        is_inherited = anchor.committed and anchor.commit in self.history
        if anchor.outdated or is_inherited or (has_landed and self.follows_view):
            return ""
        if anchor.id in self.unmerged:
            return "awaiting_merge"
        if baseline.selector or (baseline.condition and baseline.file and blob):
            return ""  # it is unverified either way
        if blob is None or baseline.earlier_blobs is None:
            return "no_history"
        if blob.startswith(tuple(baseline.earlier_blobs)):
            return "behind" if has_landed else "awaiting_merge"
        # It is a version that the baseline never knew, so a later one, unless its branch began before.
        began_before = len(self.history) > 1 and self.history.isdisjoint(
            {anchor.commit, baseline.default_tip}
        )
        return "no_history" if began_before else ""
