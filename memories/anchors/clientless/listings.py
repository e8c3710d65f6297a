"""Listings: checkouts that are known only by their files' blob ids. Storing them, and the worker's check."""

import re
from datetime import timedelta

from django.db.models import QuerySet
from django.utils import timezone

from memories.anchors import checkouts, findings
from memories.anchors.clientless.schemas import MAX_LISTED_FILES, BlobsReport, FileHashes, FileHashesStored
from memories.anchors.clientless.verdicts import judge_listing
from memories.anchors.models import AnchorBlobs, AnchorFinding, Checkout, ListedFile
from memories.anchors.schemas import CheckoutName
from memories.signals import listing_changed
from stoat_common.anchors.digests import digest
from streams import log, sql, tenancy
from streams.refusals import Invalid
from streams.tenancy.principal import Principal

LIFE = timedelta(days=2)
MAX_FILES_PER_TOKEN = 2 * MAX_LISTED_FILES  # past it, the token's oldest listings are deleted
_MAX_PATH_BYTES = 2000  # an index entry holds little more
_BATCH = 400
_QUOTED = re.compile(r'"(?:[^"\\]|\\[abtnvfr"\\]|\\[0-3][0-7]{2})*"')
# In SQL, because making a model instance for each file takes longer than storing it.
_STORE_FILES = """
INSERT INTO memories_listedfile (team_id, checkout_id, path, blob)
SELECT %(team)s, %(checkout)s, * FROM unnest(%(paths)b::text[], %(blobs)b::text[])
ON CONFLICT (team_id, checkout_id, path) DO UPDATE SET blob = excluded.blob
WHERE memories_listedfile.blob <> excluded.blob
"""


def store(principal: Principal, repository: str, sent: FileHashes) -> FileHashesStored:
    if any(len(blob) != len(sent.commit) for blob in sent.files.values()):
        raise Invalid("must be git's own blob ids, which are as long as the commit's id.", field="files")
    tenancy.lock(f"listings {principal.key}")  # or two pushes could each wait to delete the other's listing
    key = digest(f"listing {sent.commit}")
    listing = checkouts.locked_checkout(principal.key, repository, key)
    files = {_stored_path(path): blob for path, blob in sent.files.items()}
    sql.run(_STORE_FILES, checkout=listing.id, paths=list(files), blobs=list(files.values()))
    listing.listed_files = count = ListedFile.objects.filter(checkout=listing).count()
    if count > MAX_LISTED_FILES:
        raise Invalid(f"a commit's listing can have at most {MAX_LISTED_FILES:,}.", field="files")
    if sent.total is not None:
        listing.total_files = sent.total
    listing.name, listing.commit = "file hashes", sent.commit
    listing.ancestors = sent.ancestors or listing.ancestors
    listing.reported_by, listing.reported_at = principal.actor.model_dump(mode="json"), timezone.now()
    listing.complete_at = None
    listing.save()
    AnchorFinding.objects.filter(checkout=listing).exclude(state="").update(state="")
    _delete_surplus(principal.key)
    listing_changed.send(Checkout, team_id=principal.team_id)
    return FileHashesStored(
        checkout=CheckoutName(repository=repository, id=key),
        files=count,
        complete=listing.is_listed_whole,
        expires_at=listing.reported_at + LIFE,
    )


def _stored_path(path: str) -> str:
    """Without the quoting that git gives an unusual name. One that is too long to anchor is only counted."""
    if "\\" in path and _QUOTED.fullmatch(path):
        raw = path[1:-1].encode().decode("unicode_escape").encode("latin-1")
        path = raw.decode(errors="backslashreplace").replace("\0", "\\0")
    path = path.removeprefix("./")
    return path if len(path.encode()) <= _MAX_PATH_BYTES else digest(path)


def _listings() -> QuerySet[Checkout]:
    return Checkout.objects.filter(listed_files__isnull=False)


def _delete_surplus(owner: str) -> None:
    room = MAX_FILES_PER_TOKEN
    for listing in _listings().filter(owner=owner).order_by("-reported_at").only("listed_files"):
        room -= listing.listed_files or 0
        if room < 0:
            listing.delete()


def expired() -> QuerySet[Checkout]:
    return _listings().filter(reported_at__lt=timezone.now() - LIFE)


def delete_one_expired() -> bool:
    listing = expired().select_for_update(skip_locked=True).first()
    return bool(listing and listing.delete())


def unchecked() -> QuerySet[Checkout]:
    """Those that have changed, or that may lack a finding for a newer anchor."""
    return _listings().exclude(complete_at=log.head(tenancy.current().team_id))


def check_batch(team_id: int) -> bool:
    """Stores findings for one listing, as a client's report would. Returns whether more may be waiting."""
    head = log.head(team_id)  # first, so that an anchor added meanwhile is judged next time
    listing = unchecked().select_for_update(skip_locked=True, no_key=True).first()
    if listing is None:
        return False
    server = Principal.server(team_id)
    due = list(checkouts.unreported(server, listing).values_list("id", flat=True)[:_BATCH])
    stored = findings.store(server, listing, judge_listing(listing, due), replace_all=False)
    if len(due) < _BATCH and not stored.deferred:
        findings.drop_obsolete(listing, findings.reportable_anchors(server, listing.repository))
        Checkout.objects.filter(id=listing.id).update(complete_at=head)
    return True


def add_blobs(principal: Principal, repository: str, sent: BlobsReport) -> bool:
    """Gives older baselines their files' blob ids. The first client's answer stands."""
    anchors = findings.reportable_anchors(principal, repository).filter(id__in=list(sent.anchors))
    lacking = anchors.filter(fingerprints__isnull=False).exclude(fingerprints__has_key="blobs")
    rows = [
        AnchorBlobs(
            team_id=principal.team_id,
            anchor_id=anchor_id,
            memory_id=memory_id,
            **dict(sent.anchors[anchor_id]),
        )
        for anchor_id, memory_id in lacking.order_by("id").values_list("id", "memory_id")
    ]
    AnchorBlobs.objects.bulk_create(rows, ignore_conflicts=True)
    listings = _listings().filter(repository=repository)
    if rows and listings.update(complete_at=None):
        AnchorFinding.objects.filter(checkout__in=listings, reason="no_blob").update(state="")
    return bool(rows)
